"""What an open page is told when it asks again about the tweets that it shows."""

import re

import pytest

from tests.factories import ListFactory
from tests.people import cards_in


def ask(person, *ids, timeline=""):
    query = "".join(f"&id={id}" for id in ids)
    return person.page(f"/tweets/cards?timeline={timeline}{query}")


def departed(html):
    return re.findall(r'data-departed="(\d+)"', html)


def test_it_gives_what_may_still_be_seen_as_it_is_now(ana, ben, cy, nobody):
    ben.follow(ana)
    edited, deleted = ana.tweet("before"), ana.tweet()
    private, blocked = ana.tweet(visibility="private"), cy.tweet()
    ana.call("put", f"statuses/{edited}", {"status": "afterwards"})
    ana.delete(deleted)
    ben.post(f"statuses/{edited}/favourite")
    cy.relate("block", ben)
    answer = ask(ben, edited, deleted, private, blocked, 1)
    assert cards_in(answer) == [edited, private]
    assert "afterwards" in answer
    assert answer.count('aria-pressed="true"') == 1
    assert cards_in(ask(nobody, edited, deleted, private, timeline="home")) == [edited]


@pytest.mark.parametrize("kind", ["home", "list", "profile"])
def test_an_undone_retweet_leaves_a_tweet_that_belongs_there_anyway(ana, ben, cy, kind):
    cy.follow(ana)
    members = ListFactory(owner=cy.account, members=[ana.account])
    timeline = {"home": "home", "list": f"list:{members.pk}", "profile": f"@{ana.id}"}[kind]
    own, strangers = ana.tweet(), ben.tweet()
    retweets = [ana.retweet(id) for id in (own, strangers)]
    answer = ask(cy, own, strangers, timeline=timeline)
    assert re.findall(r'data-row="(\d+)"', answer) == retweets
    assert departed(answer) == []

    for id in (own, strangers):
        ana.post(f"statuses/{id}/unreblog")
    answer = ask(cy, own, strangers, timeline=timeline)
    assert departed(answer) == [strangers]
    assert "retweeted" not in answer


def test_a_tweet_stays_for_as_long_as_someone_retweets_it(ana, ben, cy):
    cy.follow(ana)
    id = ben.tweet()
    ana.retweet(id)
    cy.retweet(id)
    assert "and 1 other retweeted" in ask(cy, id, timeline="home")
    ana.post(f"statuses/{id}/unreblog")
    assert "<bdi>cy</bdi> retweeted" in ask(cy, id, timeline="home")


def test_a_mute_or_a_lost_hashtag_takes_a_tweet_off_its_timelines(ana, ben, nobody):
    ben.follow(ana)
    id = ana.tweet("#tea")
    assert departed(ask(nobody, id, timeline="%23tea")) == []
    ben.relate("mute", ana)
    ana.call("put", f"statuses/{id}", {"status": "#coffee"})
    assert departed(ask(nobody, id, timeline="%23tea")) == [id]
    assert departed(ask(ben, id, timeline="home")) == [id]
    assert departed(ask(ben, id, timeline=f"@{ana.id}")) == []


def test_it_tells_nothing_of_someone_elses_list(ana, ben, cy):
    members = ListFactory(owner=cy.account, members=[ana.account])
    ids = [ana.tweet(), ben.tweet()]
    assert departed(ask(ben, *ids, timeline=f"list:{members.pk}")) == ids


@pytest.mark.parametrize("query", ["id=x", "id=-1", "&".join(["id=1"] * 101), "timeline=%00"])
def test_a_bad_or_a_large_question_is_refused(ana, query):
    ana.page(f"/tweets/cards?{query}", expect=400)


def test_a_quote_says_that_what_it_quotes_was_edited(ana, ben):
    id = ana.tweet("before")
    quote = ben.tweet("so true", quoted_status_id=id)
    assert "Edited" not in ben.page(f"/@ben/{quote}")
    ana.call("put", f"statuses/{id}", {"status": "afterwards"})
    inset = re.search(r"<blockquote.*</blockquote>", ben.page(f"/@ben/{quote}"), re.DOTALL)[0]
    assert f'href="/@ana/{id}/history">Edited' in inset
