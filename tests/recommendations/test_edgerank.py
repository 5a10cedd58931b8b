"""EdgeRank and affinity, as an app sees them at /api/v1/timelines/top."""

from datetime import timedelta
from math import prod

import pytest
from django.db.models import F

from recommendations.ranking import facts, loading
from tests.people import Person
from tests.top import backdate, rankings, run_task, top
from tweets.models import Activity


@pytest.fixture
def pair(ana, ben, cy):
    """Ana follows Ben and Cy, who each have an old tweet and one of an hour ago."""
    ana.follow(ben, cy)
    old = [backdate(author, hours=200) for author in (ben, cy)]
    return old, [backdate(author, hours=1) for author in (ben, cy)]


def affinities(reader, ids):
    run_task("rank_feeds")
    return [rankings(reader)[id]["parts"]["affinity"] for id in ids]


def test_a_score_is_the_sum_of_its_edges_and_the_product_of_its_parts(ana, ben, cy):
    ana.follow(ben, cy)
    id = backdate(ben, hours=6)
    cy.post(f"statuses/{id}/favourite")
    ranking = rankings(ana)[id]
    assert ranking["model"] == "edgerank"
    # Ben has posted once in a day and a quarter, and Cy's like is a moment old.
    assert ranking["edges"] == pytest.approx(
        {"posting": 6 / 3.8, "likes": 0.25 * 25, "retweets": 0, "replies": 0, "shares": 0}, 0.01
    )
    assert ranking["score"] == pytest.approx(sum(ranking["edges"].values()), 1e-4)
    assert ranking["score"] == pytest.approx(prod(ranking["parts"].values()), 1e-4)
    assert "who has liked" in ranking["reason"]


def test_decay_falls_as_one_over_age(ana, ben):
    ana.follow(ben)
    ids = [backdate(ben, hours=hours - 0.25) for hours in (2, 4, 40)]
    found = rankings(ana)
    assert [found[id]["parts"]["recency"] for id in ids] == pytest.approx(
        [6.25 / 2, 6.25 / 4, 6.25 / 40], 0.01
    )


def test_each_response_is_an_edge_and_a_reply_weighs_more_than_a_like(ana, ben, cy):
    ana.follow(ben)
    id = backdate(ben, hours=1)
    cy.post(f"statuses/{id}/favourite")
    cy.post(f"statuses/{id}/share")
    cy.retweet(id)
    cy.reply(id)
    edges = rankings(ana)[id]["edges"]
    assert edges["replies"] > edges["retweets"] > edges["likes"] > 0
    assert edges["shares"] > 0


def test_a_reply_that_not_everyone_may_see_is_no_edge(ana, ben, cy):
    ana.follow(ben)
    id = backdate(ben, hours=1)
    cy.reply(id, "@ben", visibility="direct")
    cy.reply(id, "@ben", visibility="private")
    assert rankings(ana)[id]["edges"]["replies"] == 0
    known = loading.load(reader_id=ana.account.pk, tweet_ids=[int(id)], stamp=int(cy.tweet()))
    assert not any(author.audience for author in known.authors)


def test_a_favourites_edge_is_found_under_many_strangers(ana, ben, cy):
    ana.follow(ben)
    ana.reply(backdate(cy, hours=200))
    ids = [backdate(ben, hours=1) for _ in range(2)]
    cy.post(f"statuses/{ids[0]}/favourite")
    Person.join("other").post(f"statuses/{ids[1]}/favourite")
    for number in range(facts.EDGES_OF_A_TWEET + 1):
        stranger = Person.join(f"stranger{number}")
        for id in ids:
            stranger.post(f"statuses/{id}/favourite")
    by_cy, by_other = (rankings(ana)[id]["edges"]["likes"] for id in ids)
    assert by_cy - by_other > 15


INTERACTIONS = {
    "reply": lambda ana, ben, id: ana.reply(id),
    "retweet": lambda ana, ben, id: ana.retweet(id),
    "like": lambda ana, ben, id: ana.post(f"statuses/{id}/favourite"),
    "share": lambda ana, ben, id: ana.post(f"statuses/{id}/share"),
    "message": lambda ana, ben, id: ana.tweet("@ben hello", visibility="direct"),
    "mention": lambda ana, ben, id: ana.tweet("@ben hello"),
    "link click": lambda ana, ben, id: ana.browser.post(f"/tweets/{id}/click"),
    "profile page": lambda ana, ben, id: ana.page("/@ben"),
    "profile in an app": lambda ana, ben, id: ana.get(f"accounts/{ben.id}/statuses"),
}


@pytest.mark.parametrize("kind", INTERACTIONS)
def test_each_interaction_raises_affinity_one_way(kind, ana, ben, pair):
    old, new = pair
    ben.follow(ana)
    anas = backdate(ana, hours=1)
    assert affinities(ana, new) == [1, 1]
    INTERACTIONS[kind](ana, ben, old[0])
    for_ben, for_cy = affinities(ana, new)
    assert for_ben > for_cy == 1
    assert affinities(ben, [anas]) == [1]


def test_affinity_fades_and_goes_with_an_undone_act(ana, pair):
    old, new = pair
    for id in old:
        ana.post(f"statuses/{id}/favourite")
    Activity.objects.filter(tweet_id=old[1]).update(created_at=F("created_at") - timedelta(days=21))
    assert affinities(ana, new) == pytest.approx([2.5**0.75, 1.75**0.75], 0.001)
    ana.post(f"statuses/{old[0]}/unfavourite")
    assert rankings(ana)[new[0]]["parts"]["affinity"] == 1


def test_a_visit_counts_once_a_day(ana, pair):
    for _ in range(3):
        ana.page("/@ben")
    assert affinities(ana, pair[1])[0] == pytest.approx(1.5**0.75, 0.001)


def test_an_admin_changes_the_weights_and_the_next_read_obeys(ana, ben, cy, boss):
    ana.follow(ben, cy)
    liked, newer = backdate(ben, hours=10), backdate(cy, hours=1)
    boss.post(f"statuses/{liked}/favourite")
    assert top(ana) == [newer, liked]

    form = boss.browser.get("/admin/recommendations/edgeweights/", follow=True)
    values = form.context["adminform"].form.initial
    refused = boss.browser.post(form.request["PATH_INFO"], values | {"like": 0})
    assert "greater than or equal to 0.001" in refused.text
    assert boss.browser.post(form.request["PATH_INFO"], values | {"like": 5}).status_code == 302
    assert top(ana) == [liked, newer]
