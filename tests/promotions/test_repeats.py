"""A form that is sent twice, as by a double click, counts once."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client

from promotions import ledger
from promotions.models import Campaign, Entry
from tests.promotions.steps import terms, turn_on

GRANT = "/admin/promotions/entry/add/"


def grant_form(admin, credits):
    hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', admin.page(GRANT))
    return dict(hidden) | {"username": "ana", "credits": credits}


def balance(person):
    return person.get("promotions/credits")["balance"]


def promote_path(person, credits):
    turn_on()
    ledger.grant(account=person.account, credits=credits)
    return f"/tweets/{person.tweet()}/promote"


@pytest.mark.parametrize("credits", [100, 500])
def test_sending_for_approval_twice_leads_to_one_campaign(ana, credits):
    path = promote_path(ana, credits)
    answers = [ana.browser.post(path, terms(keywords="bread, #rye")) for _ in range(2)]
    page = Campaign.objects.get().get_absolute_url()
    assert [answer.get("Location") for answer in answers] == [page, page]


def test_other_terms_or_an_ended_campaign_make_a_new_one(ana):
    tweet = promote_path(ana, 500).split("/")[2]

    def send(**changes):
        return ana.post("promotions/campaigns", terms(status_id=tweet, **changes))["id"]

    first = send()
    assert send() == first
    assert send(language="fr") != first
    ana.post(f"promotions/campaigns/{first}/end")
    assert send() != first


def test_a_grant_or_a_withdrawal_sent_twice_is_made_once(boss, ana):
    for credits, left in ((50, 50), (50, 100), (-100, 0)):
        form = grant_form(boss, credits)
        assert [boss.browser.post(GRANT, form).status_code for _ in range(2)] == [302, 302]
        assert balance(ana) == left
    assert Entry.objects.count() == LogEntry.objects.count() == 3


def test_a_form_that_is_changed_and_sent_again_is_another_grant(boss, ana):
    form = grant_form(boss, 50)
    boss.browser.post(GRANT, form)
    boss.browser.post(GRANT, form | {"credits": 5})
    assert balance(ana) == 55


@pytest.mark.django_db(transaction=True)
def test_repeats_that_race_make_one(boss, ana):
    def send_at_once(person, path, form):
        cookies = person.browser.cookies

        def send(_):
            client = Client()
            client.cookies.update(cookies)
            try:
                return client.post(path, form).status_code
            finally:
                connection.close()

        with ThreadPoolExecutor(4) as threads:
            assert set(threads.map(send, range(4))) == {302}

    send_at_once(boss, GRANT, grant_form(boss, 400))
    assert balance(ana) == 400
    send_at_once(ana, promote_path(ana, 1), terms())
    assert Campaign.objects.count() == 1
