import pytest
from django.test import Client

from accounts.models import User
from tests.accounts.steps import confirm, link_to, new_mail, on_email_page, reset_goes_to, sign_up
from tests.factories import PASSWORD

pytestmark = pytest.mark.usefixtures("mail_server")

OLD, NEW = "ana@example.org", "anna@example.org"


def address_of(person):
    return User.objects.get(account=person.account).email


def signs_in(login):
    return Client().post("/auth/login/", {"login": login, "password": PASSWORD}).status_code == 302


@pytest.fixture(params=["confirmed", "unconfirmed"])
def link(request, mail_server, ana):
    """The one that would move Ana to the new address."""
    if request.param == "confirmed":
        confirm(ana)
    on_email_page(ana, "add", NEW)
    return link_to(NEW)


def test_a_pending_address_gets_no_reset_and_signs_nobody_in(link):
    assert not reset_goes_to(NEW)
    assert not signs_in(NEW)


def test_the_old_address_holds_until_the_new_one_is_confirmed(ana, link):
    assert address_of(ana) == OLD
    assert reset_goes_to(OLD)
    assert signs_in(OLD)

    ana.browser.post(link)
    assert address_of(ana) == NEW
    assert (reset_goes_to(OLD), reset_goes_to(NEW)) == (False, True)
    assert (signs_in(OLD), signs_in(NEW)) == (False, True)


def test_whoever_gets_the_link_by_a_typo_cannot_use_it(ana, ben, link):
    assert Client().post(link).url.startswith("/auth/login/?next=")
    assert "is for @ana" in ben.browser.post(link).text
    assert address_of(ana) == OLD


def test_both_addresses_are_told_once(ana, link):
    ana.browser.post(link)
    assert "no longer works" in ana.browser.post(link).text
    told = new_mail()
    assert sorted(one.to for one in told) == [[OLD], [NEW]]
    assert all(f"from {OLD} to {NEW}" in one.body for one in told)


@pytest.mark.parametrize(("action", "email"), [("remove", NEW), ("add", "third@example.org")])
def test_a_change_that_was_cancelled_or_replaced_is_dead(ana, link, action, email):
    on_email_page(ana, action, email)
    ana.browser.post(link)
    assert address_of(ana) == OLD


@pytest.mark.parametrize(("action", "email"), [("remove", OLD), ("primary", NEW)])
def test_no_other_button_moves_the_address(ana, link, action, email):
    on_email_page(ana, action, email)
    assert address_of(ana) == OLD


def test_a_typo_does_not_keep_the_owner_of_that_address_from_joining(ana, link):
    anna = sign_up("anna")
    anna.browser.post(link_to(NEW))
    assert "another account" in ana.browser.post(link, follow=True).text
    assert (address_of(ana), address_of(anna)) == (OLD, NEW)


def test_a_change_asks_for_the_password(ana):
    asked = ana.browser.post("/auth/email/", {"action_add": "", "email": NEW})
    assert asked.url.startswith("/auth/reauthenticate/")
    assert new_mail() == []
    ana.browser.post(asked.url, {"password": PASSWORD})
    assert link_to(NEW)


def test_the_page_claims_only_mail_that_was_sent(boss):
    assert "was sent" not in boss.page("/auth/email/")
    pages = [on_email_page(boss, "send", "boss@example.org") for _ in range(6)]
    assert sum("was sent" in page for page in pages) == len(new_mail()) == 5
    assert "The limit is 5" in pages[-1]


def test_someone_who_was_left_with_no_address_can_give_one(ana):
    User.objects.update(email="")
    assert "has no address" in on_email_page(ana, "add", NEW)
    ana.browser.post(link_to(NEW))
    assert [one.to for one in new_mail()] == [[NEW]]
    assert address_of(ana) == NEW
