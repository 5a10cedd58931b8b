"""A form saves only what was changed in it, so an old tab undoes nothing."""

import pytest

from accounts.actions import membership
from accounts.models import Follow
from core.models import Site
from moderation.models import Thresholds
from notifications.queries import inbox_of
from tests.factories import AccountFactory, FollowFactory, ListFactory
from tests.people import set_site
from tests.promotions.steps import campaign, propose
from tests.web.forms import Tab


def own(person):
    return person.get("accounts/verify_credentials")


def test_a_new_bio_does_not_unlock_an_account(ana, ben):
    first, second = Tab(ana, "/settings"), Tab(ana, "/settings")
    first.save(locked="on", default_visibility="private", discoverable=None)
    ben.follow(ana)
    second.save(bio="New")
    stored = own(ana)
    assert (stored["locked"], stored["discoverable"]) == (True, False)
    assert (stored["source"]["privacy"], stored["source"]["note"]) == ("private", "New")
    assert ana.ids("follow_requests") == [ben.id]


def test_a_bio_of_several_lines_is_not_taken_for_a_change(ana):
    ana.update(note="One\nTwo")
    tab = Tab(ana, "/settings")
    ana.update(note="Three")
    tab.save(name="Ana")
    assert own(ana)["source"]["note"] == "Three"


def test_a_refused_form_remembers_what_it_first_showed(ana):
    tab = Tab(ana, "/settings")
    ana.update(locked=True)
    refused = tab.save(name="Ana", bio="b" * 501, expect=422)
    Tab(ana, "/settings", refused.text).save(bio="Short")
    assert (own(ana)["locked"], own(ana)["display_name"]) == (True, "Ana")


def test_a_form_with_a_spoilt_record_of_what_it_showed_saves_nothing(ana):
    Tab(ana, "/settings").save(bio="New", shown="spoilt", expect=400)
    assert own(ana)["source"]["note"] == ""


def test_unlocking_first_names_whom_it_lets_in(ana, ben, cy):
    ana.update(locked=True)
    ben.follow(ana)
    asked = Tab(ana, "/settings").save(locked=None, bio="Open")
    assert (own(ana)["locked"], own(ana)["source"]["note"]) == (True, "Open")
    assert "@ben" in ana.page(asked.url)

    question = Tab(ana, asked.url)
    cy.follow(ana)
    assert "@cy" in ana.page(question.save().url)
    assert own(ana)["locked"] is True

    Tab(ana, asked.url).save()
    assert own(ana)["locked"] is False
    assert set(ana.ids(f"accounts/{ana.id}/followers")) == {ben.id, cy.id}
    assert ana.browser.get(asked.url).url == "/settings"


def test_unlocking_lets_in_nobody_who_was_not_named(ana):
    ana.update(locked=True)
    hidden = AccountFactory()
    FollowFactory(follower=hidden, followee=ana.account, waiting=True)
    membership.set_suspended(account=hidden, suspended=True)
    Tab(ana, "/settings").save(locked=None)
    assert own(ana)["locked"] is False
    assert not Follow.objects.exists()


def test_notifications(ana):
    first, second = Tab(ana, "/settings/notifications"), Tab(ana, "/settings/notifications")
    kinds = first.values["kinds"]
    wanted = not inbox_of(ana.account).wants_email
    first.save(kinds=kinds[1:], email="on" if wanted else None)
    second.save(kinds=kinds[:-1])
    inbox = inbox_of(ana.account)
    assert (set(inbox.kinds_off), inbox.wants_email) == ({kinds[0], kinds[-1]}, wanted)


@pytest.mark.parametrize(
    ("path", "box"), [("/settings/promotions", "targeting"), ("/settings/top", "shows_liked")]
)
def test_a_single_switch(ana, path, box):
    first, second = Tab(ana, path), Tab(ana, path)
    first.save(**{box: None})
    second.save()
    assert box not in Tab(ana, path).values


def test_a_list(ana):
    id = ListFactory(owner=ana.account).pk
    first, second = Tab(ana, f"/lists/{id}/edit"), Tab(ana, f"/lists/{id}/edit")
    first.save(replies_policy="none")
    second.save(title="Tea")
    stored = ana.get(f"lists/{id}")
    assert (stored["title"], stored["replies_policy"]) == ("Tea", "none")


def test_the_lists_that_hold_an_account(ana, ben):
    left, joined, other = (ListFactory(owner=ana.account, title=name).pk for name in "abc")
    ana.post(f"lists/{left}/accounts", {"account_ids": [ben.id]})
    first, second = Tab(ana, "/@ben/lists"), Tab(ana, "/@ben/lists")
    first.save(lists=[joined])
    second.save(lists=[left, other])
    assert set(ana.ids(f"accounts/{ben.id}/lists")) == {str(joined), str(other)}


def test_muted_words(ana):
    Tab(ana, "/settings/words/new").save(whole="rye\r\noats")
    [stored] = ana.app.get("/api/v2/filters").json()
    path = f"/settings/words/{stored['id']}"
    first, second = Tab(ana, path), Tab(ana, path)
    first.save(whole="rye\r\nspelt", action="hide", places=["home"], expires_in=3600)
    second.save(whole="rye\r\noats\r\nbarley", title="Grain")
    [stored] = ana.app.get("/api/v2/filters").json()
    assert {word["keyword"] for word in stored["keywords"]} == {"rye", "spelt", "barley"}
    assert (stored["title"], stored["filter_action"]) == ("Grain", "hide")
    assert (stored["context"], stored["expires_at"] is None) == (["home"], False)


def test_a_campaign(ana, ben):
    id = propose(ana, keywords=["rye", "oats"], like_followers_of=[ben.id])
    first, second = Tab(ana, f"/promotions/{id}/edit"), Tab(ana, f"/promotions/{id}/edit")
    first.save(budget=60, keywords="rye")
    second.save(bid=3)
    stored = campaign(ana, id)
    assert (stored["budget"], stored["bid"], stored["keywords"]) == (60, 3, ["rye"])


def test_an_admins_old_tab_does_not_open_a_members_only_site(boss):
    set_site()
    path = "/admin/core/site/1/change/"
    first, second = Tab(boss, path), Tab(boss, path)
    first.save(members_only="on")
    second.save(name="Tea Club")
    assert (Site.current().members_only, Site.current().name) == (True, "Tea Club")


def test_an_admins_old_tab_does_not_give_back_a_role(boss):
    former = AccountFactory(admin=True).user
    path = f"/admin/accounts/user/{former.pk}/change/"
    first, second = Tab(boss, path), Tab(boss, path)
    first.save(is_superuser=None)
    second.save(is_moderator="on")
    former.refresh_from_db()
    assert (former.is_superuser, former.is_moderator) == (False, True)


def test_an_admins_old_tab_does_not_put_back_a_threshold(boss):
    boss.page("/admin/moderation/thresholds/")
    first, second = (Tab(boss, "/admin/moderation/thresholds/1/change/") for _ in range(2))
    first.save(hold="1")
    second.save(ask="0.5")
    assert Thresholds.objects.values_list("ask", "hold").get() == (0.5, 1)
