"""The Top feed: its candidates, order, paging, and what counts as seen."""

import re
from html import unescape
from itertools import chain
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from redis import RedisError

from core.redis import key, timeline_store
from recommendations.models import Impression
from tests.people import Person, cards_in
from tests.top import backdate, rankings, run_task, top
from timelines.top import ranking, sources, store
from timelines.top.arranging import arrange
from timelines.top.items import ITEM

CAUGHT_UP = "You’re all caught up"


def next_link(response):
    return re.match(r'<([^>]+)>; rel="next"', response["Link"])[1]


def ids_of(response):
    return [status["id"] for status in response.json()]


def lose_redis():
    for name in timeline_store().scan_iter(key("*")):
        timeline_store().delete(name)


@pytest.fixture
def friends(ana):
    people = [Person.join(f"friend{number}") for number in range(12)]
    ana.follow(*people)
    return people


@pytest.fixture
def twelve(friends):
    """One tweet by each of Ana's friends, best first."""
    return [backdate(friend, hours=1 + hours) for hours, friend in enumerate(friends)]


def test_candidates_are_three_days_of_home_and_more_where_that_is_thin(ana, ben, cy, monkeypatch):
    monkeypatch.setattr(sources, "FEWEST", 3)
    ana.follow(ben)
    backdate(cy, hours=1)
    ben.tweet("@ana psst", visibility="direct")
    ids = [backdate(ben, hours=hours) for hours in (1, 80, 90, 100)]
    assert top(ana) == ids[:3]
    recent = [backdate(ben, hours=hours) for hours in (2, 3, 70)]
    assert top(ana) == ids[:1] + recent


def test_a_new_tweet_and_a_new_follow_are_in_the_next_read(ana, ben, cy):
    ana.follow(ben)
    old, cys = backdate(ben, hours=9), backdate(cy, hours=2)
    assert top(ana) == [old]
    new = ben.tweet()
    assert top(ana) == [new, old]
    ana.follow(cy)
    assert top(ana) == [new, cys, old]


def test_a_tweet_comes_once_however_many_retweet_it(ana, ben, cy, friends):
    original = backdate(cy, hours=2)
    first = friends[0].retweet(original)
    assert top(ana) == [first]
    friends[1].retweet(original)
    assert top(ana) == [first]


@pytest.mark.parametrize("is_before_ranking", [True, False])
def test_an_undone_retweet_gives_way_to_another(is_before_ranking, ana, cy, friends):
    original = backdate(cy, hours=2)
    friends[0].retweet(original)
    is_before_ranking or top(ana)
    second = friends[1].retweet(original)
    top(ana)
    friends[0].post(f"statuses/{original}/unreblog")
    assert top(ana) == [second]
    friends[1].post(f"statuses/{original}/unreblog")
    assert top(ana) == []


@pytest.mark.parametrize("mishap", [lambda: None, lose_redis])
def test_paging_is_stable_while_scores_move(mishap, ana, ben, friends, twelve):
    first = ana.app.get("/api/v1/timelines/top?limit=5")
    friends[0].tweet()
    ana.post(f"statuses/{twelve[11]}/favourite")
    friends[1].reply(twelve[10])
    run_task("rank_feeds")
    assert top(ana, limit=5) != twelve[:5]  # another device opens a newer feed
    mishap()
    second = ana.app.get(next_link(first))
    third = ana.app.get(next_link(second))
    pages = [ids_of(page) for page in (first, second, third)]
    assert pages[0] == twelve[:5]
    assert sorted(chain(*pages)) == sorted(twelve)
    assert ana.app.get(next_link(third)).json() == []


def test_cursors_work_as_on_other_timelines(ana, twelve):
    assert top(ana, limit=3) == twelve[:3]
    assert top(ana, limit=3, max_id=twelve[2]) == twelve[3:6]
    assert top(ana, limit=3, min_id=twelve[8]) == twelve[5:8]
    assert top(ana, limit=3, since_id=twelve[8]) == twelve[:3]
    assert top(ana, max_id=5) == top(ana, max_id=5, feed=1) == top(ana, min_id=5) == []
    assert "feed" in ana.get("timelines/top", max_id=5, feed="x", expect=400)["error"]


def test_top_is_read_from_sql_while_redis_is_down(ana, twelve):
    with mock.patch.object(timeline_store(), "execute_command", side_effect=RedisError):
        assert list(chain(*ana.pages("timelines/top", limit=5))) == twelve


def test_the_rules_hold_on_every_page_of_an_open_feed(ana, friends, twelve):
    first = ana.app.get("/api/v1/timelines/top?limit=2")
    friends[2].delete(twelve[2])
    ana.relate("mute", friends[3])
    ana.relate("unfollow", friends[4])
    friends[5].relate("block", ana)
    assert ids_of(ana.app.get(next_link(first))) == twelve[6:8]
    assert not set(top(ana)) & set(twelve[2:6])
    ana.relate("unmute", friends[3])
    assert twelve[3] in top(ana)


def test_a_job_ranks_for_active_readers_only(ana, ben, twelve):
    top(ana)
    lose_redis()
    run_task("rank_feeds")
    with mock.patch.object(ranking, "rank", side_effect=AssertionError):
        assert top(ana) == twelve
    assert store.open_latest(ben.account.pk) is None


def test_a_reload_loses_nothing_and_what_was_paged_past_goes_last(ana, twelve):
    assert top(ana, limit=4) == top(ana, limit=4) == twelve[:4]
    assert top(ana, limit=4, max_id=twelve[3]) == twelve[4:8]
    found = rankings(ana)
    assert list(found) == twelve[4:] + twelve[:4]
    assert [ranking["seen"] for ranking in found.values()] == [False] * 8 + [True] * 4
    lose_redis()
    assert top(ana) == list(found)


def test_the_page_puts_caught_up_between_the_new_and_the_seen(ana, twelve):
    def around_the_mark():
        return [cards_in(part) for part in ana.page("/home").split(CAUGHT_UP)]

    assert around_the_mark() == around_the_mark() == [twelve, []]
    stamp = re.search(r'data-feed="(\d+)"', ana.page("/home"))[1]
    ana.browser.post("/home/seen", {"feed": stamp, "ids": " ".join(twelve[:2])})
    ana.browser.post("/home/seen", {"ids": f"{twelve[5]} 77"})  # on Latest
    assert Impression.objects.count() == 3
    seen = [*twelve[:2], twelve[5]]
    assert around_the_mark() == [[id for id in twelve if id not in seen], seen]
    assert Impression.objects.exclude(features=None).count() == 2

    ana.page(unescape(re.search(r'<noscript><a class="more" href="([^"]+)', ana.page("/home"))[1]))
    assert around_the_mark() == [[], twelve]


def test_a_scripts_request_for_the_next_page_is_not_paging_past(ana, twelve):
    older = unescape(re.search(r'href="([^"]+)" rel="next"', ana.page("/home/top?limit=5"))[1])
    assert (
        cards_in(ana.browser.get(older, headers={"X-Requested-With": "fetch"}).text) == twelve[5:]
    )
    assert not Impression.objects.exists()
    ana.page(older)
    assert Impression.objects.count() == 5


@pytest.mark.parametrize("ids", ["x", "1 " * 101, "\0"])
def test_a_bad_list_of_seen_tweets_is_refused(ana, ids):
    assert ana.browser.post("/home/seen", {"ids": ids}).status_code == 400


def test_no_author_floods_it_and_a_quiet_friend_is_not_buried(ana, ben, cy, twelve, monkeypatch):
    monkeypatch.setattr(sources, "MOST_ROWS_READ", 300)
    ana.follow(ben, cy)
    quiet = backdate(cy, hours=60)
    flood = [ben.tweet() for _ in range(30)]
    for id in flood[:10]:
        ana.post(f"statuses/{id}/favourite")
    page = top(ana, limit=17)
    assert len(set(page) & set(flood)) == 4 + 1
    assert quiet in top(ana, limit=18)


def test_a_reply_comes_with_its_original(ana, ben, cy, friends):
    ana.follow(ben, cy)
    old, recent = backdate(cy, hours=50), backdate(ana, hours=60)
    filler = backdate(friends[0], hours=1)
    reply = ben.reply(old)
    assert top(ana)[:2] == [old, reply]
    assert cards_in(ana.page("/home"))[:2] == [old, reply]
    assert set(top(ana)[2:]) == {filler, recent}


def test_an_original_from_outside_the_feed_comes_too_if_it_may_be_seen(ana, ben, cy, monkeypatch):
    monkeypatch.setattr(sources, "FEWEST", 0)
    ana.follow(ben, cy)
    old = backdate(cy, hours=500)
    reply = ben.reply(old)
    assert [(id, r["source"]) for id, r in rankings(ana).items()] == [
        (old, "original"),
        (reply, "home"),
    ]
    assert cards_in(ana.page("/home")) == [old, reply]
    cy.delete(old)
    assert top(ana) == cards_in(ana.page("/home")) == [reply]


def test_tweets_that_followees_liked_are_few_labelled_and_can_be_turned_off(ana, friends, twelve):
    liked = [Person.join(f"stranger{number}").tweet() for number in range(3)]
    for id in liked:
        friends[0].post(f"statuses/{id}/favourite")
    found = rankings(ana)
    [shown] = [id for id, ranking in found.items() if ranking["source"] == "liked"]
    assert set(found) == {shown, *twelve}
    assert "Liked by <bdi>friend0</bdi>" in ana.page("/home")
    assert "because <bdi>friend0</bdi> liked it" in ana.page(f"/tweets/{shown}/why")

    ana.browser.post("/settings/top", {})
    assert top(ana) == twelve
    ana.browser.post("/settings/top", {"shows_liked": "on"})
    assert shown in top(ana)
    friends[0].post(f"statuses/{shown}/unfavourite")
    assert shown not in top(ana)


@pytest.mark.parametrize("case", ["unlisted", "private", "mute", "block", "muted liker"])
def test_a_like_brings_in_only_what_is_public_and_wanted(case, ana, ben, cy):
    ana.follow(ben)
    ben.follow(cy)
    id = cy.tweet(visibility=case if case in ("unlisted", "private") else "public")
    ben.post(f"statuses/{id}/favourite")
    if case not in ("unlisted", "private"):
        assert top(ana) == [id]
        ana.relate(*(("mute", ben) if case == "muted liker" else (case, cy)))
    assert top(ana) == []


def test_why_names_what_counted_most(ana, ben, cy):
    ana.follow(ben, cy)
    mention, fresh = backdate(ben, hours=6, text="hello @ana"), cy.tweet()
    page = ana.page("/home")
    links = dict(zip(cards_in(page), re.findall(r'class="why" href="([^"]+)', page), strict=True))
    assert "What counted most for it is that it mentions you." in ana.page(links[mention])
    assert "What counted most for it is how recent it is." in ana.page(links[fresh])
    assert "Ranked by EdgeRank" in ana.page(links[fresh])
    ana.page(f"/tweets/{cy.tweet(visibility='direct')}/why", expect=404)


def test_more_and_less_take_effect_at_once_even_in_an_open_feed(ana, friends, twelve):
    first = ana.app.get("/api/v1/timelines/top?limit=2")
    for _ in range(5):
        ana.browser.post("/@friend2/prefer", {"change": "less"})
    ana.browser.post("/@friend9/prefer", {"change": "more"})
    top(ana, min_id=twelve[0])  # as an app does when it is pulled down
    assert ids_of(ana.app.get(next_link(first))) == [twelve[9], twelve[3]]
    found = rankings(ana)
    assert found[twelve[2]]["parts"]["preference"] == pytest.approx(1 / 64)
    assert "Much less from @friend2" in ana.page("/settings/top")
    ana.browser.post("/@friend2/prefer", {"change": "usual"})
    assert rankings(ana)[twelve[2]]["parts"]["preference"] == 1
    assert ana.browser.post("/@friend2/prefer", {"change": "x"}).status_code == 400


def test_home_opens_on_top_and_remembers_the_tab(ana, ben):
    def tab():
        return re.search(r'aria-current="page">(Top|Latest)<', ana.page("/home"))[1]

    ana.follow(ben)
    ben.tweet()
    assert tab() == "Top"
    ana.page("/home/latest?since_id=1")
    assert tab() == "Top"
    ana.page("/home/latest")
    del ana.browser
    assert tab() == "Latest"
    ana.page("/home/top")
    assert tab() == "Top"


@pytest.mark.parametrize("path", ["/home/top", "/home/latest"])
def test_a_burst_and_a_thread_each_fold_into_one_card(path, ana, ben, cy):
    ana.follow(ben, cy)
    apart = [backdate(ben, hours=hours) for hours in (1, 2, 3)]
    thread = [cy.tweet()]
    burst = [ben.tweet() for _ in range(4)]
    thread += [cy.reply(thread[0])]
    thread += [cy.reply(thread[1])]
    page = ana.page(path)
    folds = re.findall(
        r'<div class="fold" role="article">(.*?)<details>(.*?)</details>', page, re.S
    )
    assert [(cards_in(first), cards_in(rest)) for first, rest in folds] == [
        (thread[:1], thread[1:]),
        (burst[-1:], burst[-2::-1]),
    ]
    assert "2 more in this thread" in page
    assert "3 more from <bdi>ben</bdi>" in page
    assert sorted(cards_in(page)) == sorted(apart + thread + burst)


def test_a_fold_that_was_seen_does_not_come_back_by_its_next_tweet(ana, ben):
    ana.follow(ben)
    burst = [ben.tweet() for _ in range(4)]
    stamp = re.search(r'data-feed="(\d+)"', ana.page("/home"))[1]
    ana.browser.post("/home/seen", {"feed": stamp, "ids": burst[-1]})
    assert all(ranking["seen"] for ranking in rankings(ana).values())


tweets = st.tuples(
    st.integers(1, 4), st.floats(-8, 8), st.booleans(), st.none() | st.integers(1, 60)
)


@given(st.lists(tweets, max_size=60))
def test_any_arrangement_keeps_each_tweet_once_in_order_and_originals_first(drawn):
    items = np.zeros(len(drawn), ITEM)
    for item, id, (author, lift, is_seen, parent) in zip(items, range(1, 61), drawn, strict=False):
        item["id"] = item["shown_id"] = id
        item["author_id"] = item["sender_id"] = author
        item["lifts"][0], item["is_seen"] = lift, is_seen
        item["reply_to_id"] = parent if parent and parent < id else 0
    arranged = arrange(items, {})
    place = {id: number for number, id in enumerate(arranged["id"].tolist())}
    assert sorted(place) == items["id"].tolist()
    assert len(arranged) == len(items)
    assert arranged["is_seen"].tolist() == sorted(arranged["is_seen"].tolist())
    for is_seen in (False, True):
        scores = arranged["lifts"][arranged["is_seen"] == is_seen].sum(axis=1)
        assert (np.diff(scores) < 1e-4).all()
    for id, parent in arranged[["id", "reply_to_id"]].tolist():
        assert not parent or place[parent] < place[id]
    assert all(place[first] <= place[id] for id, first in arranged[["id", "fold"]].tolist())
