"""A site that others can reach, and that has no EMAIL_URL."""

import pytest
from django.core.management import CommandError, call_command

from core.models import Event
from tests.accounts.steps import NO_MAIL, on_email_page, sign_up
from tests.people import set_site


@pytest.fixture(autouse=True)
def no_mail(db, settings):
    settings.EMAIL_BACKEND, settings.MAIL_IS_PRINTED = NO_MAIL, False


def is_mail_queued():
    return Event.objects.filter(handler="core.send_mail").exists()


def test_the_reset_page_says_so_and_whom_to_ask(nobody, ana, boss):
    pages = [
        nobody.page("/auth/password/reset/"),
        nobody.page("/auth/password/reset/done/"),
        nobody.browser.post("/auth/password/reset/", {"email": "ana@example.org"}).text,
    ]
    assert all("cannot send mail" in page and "@boss" in page for page in pages)
    assert not is_mail_queued()


def test_a_members_only_site_names_nobody(nobody, boss):
    set_site(members_only=True)
    page = nobody.page("/auth/password/reset/")
    assert "Ask an admin" in page
    assert "@boss" not in page


def test_no_confirmation_is_made_or_claimed():
    dee = sign_up()
    dee.tweet()
    for action, address in [("send", "dee@example.org"), ("add", "new@example.org")]:
        page = on_email_page(dee, action, address)
        assert "cannot send mail" in page
        assert "was sent" not in page
    assert not is_mail_queued()


def test_the_test_mail_is_not_claimed_either():
    with pytest.raises(CommandError, match="sends no mail"):
        call_command("send_test_mail", "ana@example.org")


def test_an_applicant_is_promised_no_mail(nobody):
    assert "will get an email" not in nobody.page("/auth/inactive/")


def test_no_page_promises_mail(boss, settings):
    promises = {
        "/admin/moderation/case/": "You get an email",
        "/settings/notifications": "None is sent until you",
    }
    assert [path for path, words in promises.items() if words in boss.page(path)] == []
    assert "cannot send mail" in boss.page("/settings/notifications")
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    assert [path for path, words in promises.items() if words not in boss.page(path)] == []
