from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from redis import RedisError

from accounts.actions import membership
from core.redis import queue_store
from promotions import jobs, serving, store
from promotions.models import Campaign, Policy
from tests.people import cards_in
from tests.promotions.steps import campaign, day, offered, promoted_in, run, turn_on


def test_a_page_has_one_with_its_label_and_timelines_in_the_api_have_none(ana, ben, cy):
    adverts = {ana.tweet("Bread"), ana.tweet("Cake")}
    for tweet in adverts:
        run(ana, tweet)
    turn_on(views_a_day=100)
    assert len(promoted_in(ben.page("/home"))) == 1  # with nothing else to read
    ben.follow(cy)
    own = [(cy if number % 2 else ben).tweet() for number in range(5)]
    for tab in ("latest", "top"):
        page = ben.page(f"/home/{tab}")
        assert len(promoted_in(page)) == len(adverts & set(cards_in(page))) == 1
        assert all(words in page for words in (">Promoted<", ">Why this?<", ">Hide<"))
        piece = ben.browser.get(f"/home/{tab}", headers={"X-Requested-With": "fetch"})
        assert not adverts & set(cards_in(piece.text))
    assert cards_in(ben.page("/home/latest"))[3] in adverts
    assert ben.home() == own[::-1]
    assert not adverts & set(ben.ids("timelines/top"))
    [status] = ben.get("promotions")
    assert (status["id"] in adverts, status["promotion"]["label"]) == (True, "Promoted")


def test_it_is_not_shown_to_its_promoter_to_a_bot_or_beside_itself(ana, ben, cy):
    run(ana)
    ben.follow(ana)
    cy.update(bot=True)
    assert offered(ana) is offered(cy) is None
    assert promoted_in(ben.page("/home/latest")) == promoted_in(ben.page("/home/top")) == []


def test_a_reader_sees_one_campaign_so_many_times_a_day(ana, ben, cy):
    id = run(ana)
    ben.browser.head("/home")
    ben.app.head("/api/v1/promotions")
    assert [promoted_in(ben.page("/home")) for _ in range(2)] == [[id], [id]]
    assert [bool(offered(person)) for person in (ben, ben, cy)] == [True, False, True]
    assert 0 < queue_store().ttl(store._views_key(ben.account.pk)) <= 24 * 3600

    for _ in range(2):  # before and after they are saved
        assert campaign(ana, id)["impressions"] == 4
        days = ana.get(f"promotions/campaigns/{id}/days")
        assert days == [{"day": day(0), "impressions": 4, "clicks": 0, "spend": 0}]
        jobs.save_promotion_impressions()
    assert Campaign.objects.get().impressions == 4


@pytest.mark.parametrize(
    "refusal",
    ["block", "blocked", "mute", "mute mentioned", "hide word", "warn word", "thread", "hide"],
)
def test_what_a_reader_has_refused_gives_way_to_the_next(ana, ben, cy, boss, refusal):
    tweet = ana.tweet("Rye bread, @boss")
    id, other = run(ana, tweet, bid=50), run(cy, bid=1)
    Campaign.objects.update(impressions=10_000, clicks=200)
    assert offered(ben)["id"] == id
    ben.tweet()
    match refusal.split():
        case ["blocked"]:
            ana.relate("block", ben)
        case ["mute", "mentioned"]:
            ben.relate("mute", boss)
        case [action, "word"]:
            ben.browser.post(
                "/settings/words/new", {"whole": "rye", "action": action, "places": "home"}
            )
        case ["thread"]:
            ben.post(f"statuses/{tweet}/mute")
        case ["hide"]:
            ben.browser.post(f"/promotions/{id}/hide")
        case [verb]:
            ben.relate(verb, ana)
    assert [offered(ben)["id"], *promoted_in(ben.page("/home/latest"))] == [other, other]
    assert campaign(ana, id)["impressions"] == 10_001


def test_a_better_click_rate_beats_a_higher_bid_and_a_new_campaign_is_tried(
    ana, ben, cy, monkeypatch
):
    monkeypatch.setattr(serving, "_random", Random(1))
    dear, liked = run(ana, bid=10), run(cy, bid=2)
    turn_on(views_a_day=100)
    Campaign.objects.filter(pk=dear).update(impressions=10_000, clicks=20)
    Campaign.objects.filter(pk=liked).update(impressions=10_000, clicks=300)
    assert {offered(ben)["id"] for _ in range(10)} == {liked}
    new = run(ana, bid=2)  # expected to earn less than `liked`
    assert {offered(ben)["id"] for _ in range(25)} == {liked, new}


def test_without_redis_a_page_goes_without(ana, ben, monkeypatch):
    def fail(*arguments):
        raise RedisError

    run(ana)
    monkeypatch.setattr(store, "_take_view", fail)
    assert promoted_in(ben.page("/home")) == []


def test_it_adds_no_statement_to_a_page_a_timeline_or_a_tweet(ana, ben, cy):
    ben.follow(cy)
    cy.tweet()

    def statements():
        counts = []
        for act in (lambda: ben.page("/home/latest"), ben.home, ana.tweet):
            act()
            with CaptureQueriesContext(connection) as queries:
                act()
            counts.append(len(queries))
        return counts

    before = statements()
    for audience in ({}, {"keywords": ["tea"]}, {"language": "en"}):
        run(ana, **audience)
    run(ana, like_followers_of=[cy.id])
    for _ in range(4):  # so that each one's card has been rendered
        turn_on(views_a_day=1)
        ben.page("/home/latest")
    turn_on(views_a_day=100)
    assert statements() == before
    assert promoted_in(ben.page("/home/latest"))
    Policy.objects.update(is_on=False)
    assert statements() == before


@pytest.mark.parametrize("plan", ["adaptive", "pull"])
def test_the_timeline_around_it_is_what_it_would_be_without(ana, ben, cy, settings, plan):
    settings.FANOUT_PLAN = plan
    ben.follow(cy)
    oldest = cy.tweet("Good bread")
    advert = ana.tweet("They say", quoted_status_id=oldest)
    run(ana, advert)
    turn_on(views_a_day=100)
    for _ in range(8):  # more than a short page judges at once, and none of them for Ben
        cy.reply(advert)
    newest = [ben.tweet(), cy.tweet()]
    for limit in (1, 2, 3):
        page = ben.page(f"/home/latest?limit={limit}")
        assert cards_in(page) == [*ben.home(limit=limit), advert]
        assert "Good bread" in page.partition('class="promoted"')[2]
    assert cards_in(ben.page(f"/home/latest?limit=1&max_id={newest[0]}")) == [oldest, advert]

    # Refused as a promotion, it is still the first tweet of a follower's timeline.
    Campaign.objects.update(is_paused=True)
    run(cy, newest[1])
    membership.set_limited(account=cy.account, limited=True)
    page = ben.page("/home/latest")
    assert (cards_in(page), promoted_in(page)) == (ben.home(), [])
