import threading
import time
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from accounts.actions import renaming
from accounts.models import Account
from core import db
from core.errors import Refused
from tests.factories import PASSWORD
from tests.people import Person
from transfer.follows import import_follows
from transfer.report import Report
from transfer.tables import Row


def rename(person, username, **options):
    return person.call("patch", "accounts/update_username", {"username": username}, **options)


@pytest.fixture
def no_wait(monkeypatch):
    monkeypatch.setattr(renaming, "BETWEEN_CHANGES", timedelta(seconds=-1))


def test_old_links_lead_to_the_new_name(ana, nobody):
    tweet = ana.tweet()
    assert rename(ana, "Anna")["acct"] == "Anna"
    for rest in ("", "/with_replies?max_id=5", "/followers", "/following", "/similar", f"/{tweet}"):
        assert nobody.browser.get(f"/@ANA{rest}").url == f"/@Anna{rest}"
        assert nobody.browser.get(f"/@anna{rest}").status_code == 200
    assert nobody.browser.get("/@ANA.rss").url == "/@Anna.rss"
    assert "Liked by" in nobody.page(f"/@ana/{tweet}/likes")
    assert nobody.get("accounts/lookup", acct="ana")["username"] == "Anna"


def test_sign_in_follows_and_nobody_is_signed_out(ana):
    assert ana.browser.post("/settings/username", {"username": "anna"}).status_code == 302
    assert "can change again on" in ana.page("/settings/username")
    for name, status in [("ana", 200), ("Anna", 302)]:
        form = {"login": name, "password": PASSWORD}
        assert Client().post("/auth/login/", form).status_code == status


def test_nobody_else_can_have_an_old_name(ana, ben):
    rename(ana, "anna")
    for name in ("ANA", "Anna"):
        assert "taken" in rename(ben, name, expect=422)["error"]
    form = {"username": "Ana", "email": "other@example.org", "password1": PASSWORD}
    assert "taken" in Client().post("/auth/signup/", form).text
    with pytest.raises(Refused, match="taken"):
        Person.join("Ana")
    with pytest.raises(ValidationError, match="taken"):
        Person.join("Ana", admin=True)
    assert sorted(Account.objects.values_list("username", flat=True)) == ["anna", "ben"]
    assert rename(ben, "benny")["username"] == "benny"  # a refusal does not use up the change


@pytest.mark.django_db(transaction=True)
def test_a_sign_up_cannot_slip_in_while_the_name_is_being_given_up():
    ana, outcome = Person.join("ana"), []

    def sign_up():
        try:
            outcome.append(Person.join("ana"))
        except Refused as refusal:
            outcome.append(refusal.message)
        finally:
            connection.close()

    rival = threading.Thread(target=sign_up)
    with transaction.atomic():
        renaming.change_username(account=ana.account, username="anna")
        rival.start()
        while rival.is_alive() and not db.rows("SELECT 1 FROM pg_locks WHERE NOT granted"):
            time.sleep(0.01)
    rival.join()
    assert outcome == ["That username is taken."]


def test_imports_take_an_old_name_for_its_account(ana, ben, tmp_path):
    rename(ana, "anna")
    pairs = [("ben", "Ana"), ("ana", "anna")]
    rows = [Row(n, {"follower": a, "followee": b}) for n, (a, b) in enumerate(pairs, 1)]
    import_follows(rows, Report())
    file = tmp_path / "tweets.csv"
    file.write_text("id,author,created_at,text\n1,ana,2020-01-01T00:00:00Z,hello\n")
    call_command("import_tweets", file, "--as-members")
    assert Account.objects.count() == 2
    assert ben.ids(f"accounts/{ana.id}/followers") == [ben.id]
    assert [status["account"]["acct"] for status in ben.get("timelines/home")] == ["anna"]


def test_cached_tweets_show_the_new_name(ana, ben, cy):
    hers = ana.tweet()
    reply, mention = ben.reply(hers, "quite"), ben.tweet("hello @ana")
    ben.tweet("look", quoted_status_id=hers)
    cy.retweet(reply)
    cy.retweet(mention)
    cy.follow(ana, ben)
    assert '/@ana"' in cy.page("/home/latest")
    assert b'"acct":"ana"' in cy.app.get("/api/v1/timelines/home").content

    rename(ana, "anna")
    page = cy.page("/home/latest")
    assert 'Replying to <a href="/@anna">@anna</a>' in page
    assert ">@ana<" not in page
    assert "/@ana/" not in page
    body = cy.app.get("/api/v1/timelines/home").text
    assert '"ana"' not in body
    status = cy.get(f"statuses/{mention}")
    assert f'href="{status["mentions"][0]["url"]}"' in status["content"]
    assert "@<span>ana</span>" in status["content"]  # the author's words stay as typed
    assert "@ben @anna </textarea>" in cy.page(f"/compose?reply_to={mention}")


def test_a_message_to_an_old_name_arrives(ana, ben):
    rename(ana, "anna")
    message = ben.tweet("@ana psst", visibility="direct")
    assert [one["acct"] for one in ana.get(f"statuses/{message}")["mentions"]] == ["anna"]


def test_a_name_changes_once_in_30_days(ana):
    rename(ana, "anna")
    assert "once in 30 days" in rename(ana, "annie", expect=422)["error"]
    assert rename(ana, "anna")["username"] == "anna"  # a retry
    refused = ana.browser.post("/settings/username", {"username": "annie"})
    assert (refused.status_code, "can change again on" in refused.text) == (422, True)


def test_every_old_name_leads_on_and_can_be_taken_back(ana, boss, no_wait):
    for name in ("anna", "annie", "ana", "Ana"):
        rename(ana, name)
    assert [ana.browser.get(f"/@{name}").url for name in ("anna", "annie")] == ["/@Ana"] * 2
    assert ana.browser.get("/@ana").status_code == 200
    assert "annie" in boss.page("/admin/accounts/formerusername/?q=anna")


@pytest.mark.parametrize("name", ["", "a b", "é", "a" * 31, "a\0", ["a"], None])
def test_a_bad_name_is_named(ana, name):
    assert "username" in rename(ana, name, expect=422)["error"]
