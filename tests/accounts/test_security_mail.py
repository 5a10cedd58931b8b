from unittest import mock

import pytest
from django.core.management import call_command
from django.test import Client

from tests.accounts.steps import link_to, new_mail, sign_up
from tests.factories import PASSWORD
from tests.web.test_signing_in import turn_on_two_factor

pytestmark = pytest.mark.usefixtures("mail_server")

NEW = {"password1": "another-horse-7", "password2": "another-horse-7"}


def told():
    [one] = new_mail()
    assert one.to == ["ana@example.org"]
    assert "@ana" in one.body
    return one.subject


def test_a_new_password_is_told_however_it_was_set(ana):
    ana.browser.post("/auth/password/change/", {"oldpassword": PASSWORD} | NEW)
    assert told() == "[Feedsite] Your password was changed"

    stranger = Client()
    stranger.post("/auth/password/reset/", {"email": "ana@example.org"})
    stranger.post(stranger.get(link_to("ana@example.org")).url, NEW)
    assert "password was changed" in told()

    with mock.patch("getpass.getpass", return_value="a-third-horse-5"):
        call_command("changepassword", "ana")
    assert "password was changed" in told()


def test_a_first_password_is_no_change():
    sign_up()
    assert ["password" in one.subject for one in new_mail()] == [False]


def test_each_change_to_two_factor_is_told(ana, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        turn_on_two_factor(ana)
    assert "turned on" in told()
    with django_capture_on_commit_callbacks(execute=True):
        ana.browser.post("/auth/2fa/recovery-codes/generate/")
    assert "recovery codes" in told()
    ana.browser.post("/auth/2fa/totp/deactivate/")
    assert "turned off" in told()
