from datetime import datetime, timedelta

import pytest
from django.db.models.functions import Now
from django.utils import timezone

from accounts.jobs import prune_mutes
from accounts.models import Mute
from accounts.relation_sql import mutes_notifications_from
from core import db


def end_mutes():
    Mute.objects.exclude(expires_at=None).update(expires_at=Now())


def seconds_left(person):
    [muted] = person.get("mutes")
    end = muted["mute_expires_at"]
    return end and round((datetime.fromisoformat(end) - timezone.now()).total_seconds(), -2)


def test_an_ended_mute_stops_counting_on_the_next_read_everywhere(ana, ben, cy):
    ana.follow(ben)
    cy.follow(ben)
    mine = ana.tweet()
    theirs, reply = ben.tweet("#tea"), ben.reply(mine)

    def sees():
        relation = ana.get("accounts/relationships", id=ben.id)[0]
        return {
            "home": theirs in ana.home(),
            "top": theirs in ana.ids("timelines/top"),
            "public": theirs in ana.ids("timelines/public"),
            "tag": theirs in ana.ids("timelines/tag/tea"),
            "thread": reply in ana.page(f"/@ana/{mine}"),
            "directory": ben.id in ana.ids("directory"),
            "relationship": not (relation["muting"] or relation["muting_notifications"]),
            "mutes": not ana.ids("mutes"),
            "settings": "@ben" not in ana.page("/settings/muted"),
        }

    ana.relate("mute", ben, duration=3600)
    during = sees()
    assert during == dict.fromkeys(during, False)
    end_mutes()
    assert sees() == dict.fromkeys(during, True)


def test_an_account_is_suggested_again_when_its_mute_ends(ana, ben, cy):
    ana.follow(cy)
    cy.follow(ben)
    ana.relate("mute", ben, duration=60)
    assert ben.id not in ana.ids("suggestions")
    end_mutes()
    assert ben.id in ana.ids("suggestions")


def test_muting_again_replaces_the_terms(ana, ben):
    def is_quiet():
        sql = f"SELECT {mutes_notifications_from(ben.id)} FROM (SELECT {ana.id} AS id) viewer"
        return db.column(sql)[0]

    relation = ana.relate("mute", ben, duration=3600, notifications=False)
    assert (relation["muting"], relation["muting_notifications"]) == (True, False)
    assert (seconds_left(ana), is_quiet()) == (3600, False)
    end_mutes()
    assert ana.relate("mute", ben)["muting_notifications"]
    assert (seconds_left(ana), is_quiet()) == (None, True)


@pytest.mark.parametrize("duration", [-1, 10**12, 10**30, "soon", [1]])
def test_a_bad_duration_is_named(ana, ben, duration):
    refusal = ana.post(f"accounts/{ben.id}/mute", {"duration": duration}, expect=422)
    assert "duration" in refusal["error"]
    assert ana.ids("mutes") == []


def test_a_profile_offers_timed_mutes_and_says_when_one_ends(ana, ben):
    assert 'value="mute_day">Mute for a day' in ana.page("/@ben")
    ana.browser.post("/@ben/relation", {"change": "mute_day"})
    ana.browser.post("/@ben/relation", {"change": "allow_notifications"})
    assert seconds_left(ana) == 86400
    assert "Mute their notifications too" in ana.page("/@ben")
    assert "Muted until" in ana.page("/settings/muted")
    assert "Muted until" not in ben.page("/@ana")


def test_only_long_ended_mutes_are_pruned(ana, ben, cy):
    ana.relate("mute", ben)
    ana.relate("mute", cy, duration=60)
    ben.relate("mute", cy)
    Mute.objects.filter(account=ben.account).update(expires_at=Now() - timedelta(days=2))
    prune_mutes()
    assert [mute.account for mute in Mute.objects.all()] == [ana.account] * 2
