import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import Sum
from django.test import Client

from promotions import actions, tickets
from promotions.models import Campaign, Day, Entry, Wallet
from tests.people import Person
from tests.promotions.steps import campaign, click, counting_links, day, offered, run


def spend(person, id):
    return campaign(person, id)["spend"]


def test_a_click_costs_the_bid_once_and_the_promoter_is_not_told_whose_it_was(ana):
    reader = Person.join("quietreader")
    id = run(ana)
    first, second = offered(reader), offered(reader)
    for promotion in (first, first, second):
        click(reader, promotion)
    assert offered(reader) is None
    paid, granted = ana.get("promotions/ledger")
    expected = {"kind": "click", "campaign_id": id, "credits": -5, "balance": 195, "note": ""}
    assert paid == expected | {"id": paid["id"], "day": day(0)}
    assert (granted["credits"], granted["balance"]) == (200, 200)
    [today] = ana.get(f"promotions/campaigns/{id}/days")
    assert today == {"day": day(0), "impressions": 2, "clicks": 1, "spend": 5}
    for path in ("/promotions", f"/promotions/{id}", "/promotions/ledger", "/notifications"):
        assert "quietreader" not in ana.page(path)
    assert re.findall(r": (\d+)</title></rect>", ana.page(f"/promotions/{id}")) == ["2", "1", "5"]


def test_a_false_stale_or_own_click_costs_nothing(ana, ben, cy, monkeypatch):
    id = run(ana)
    real = offered(ben)
    other = run(ana)
    version, expires, signature = real["ticket"].split(".")
    for false in ("x", "..", "é.é.é", f"{version}.{int(expires) + 1}.{signature}", "1" * 101):
        assert "ticket" in click(ben, real | {"ticket": false}, expect=422)["error"]
    click(ben, real | {"id": other}, expect=422)
    click(cy, real, expect=422)
    click(ana, real, expect=422)

    def ticket_for(person):
        ticket = tickets.issue(reader_id=person.account.pk, campaign_id=int(id), version=1)
        return {"id": id, "ticket": ticket}

    click(ana, ticket_for(ana))
    monkeypatch.setattr(tickets, "LIFE_SECONDS", -1)
    click(cy, ticket_for(cy))
    ana.call("put", f"promotions/campaigns/{id}", {"bid": 50})
    actions.approve(id=int(id))
    click(ben, real)
    assert (spend(ana, id), spend(ana, other), len(ana.get("promotions/ledger"))) == (0, 0, 2)


def test_a_pages_links_count_a_click_and_lead_where_they_did(ana, ben, cy):
    tweet = ana.tweet('Bread href="/@x" https://example.org/?a=1&b=2')
    id = run(ana, tweet)
    *_, permalink, outside = counting_links(ben.page("/home"))
    assert cy.browser.get(permalink).url == ben.browser.head(permalink).url == f"/@ana/{tweet}"
    assert spend(ana, id) == 0
    short_link = ben.browser.get(outside).url
    assert ben.browser.get(short_link).url == "https://example.org/?a=1&b=2"
    ben.browser.get(permalink)
    assert spend(ana, id) == 5
    for to in ("https://example.org", "//example.org", "", "/@" + "x" * 9000):
        assert ben.browser.get(f"/promotions/{id}/open", {"to": to}).status_code == 400
    assert ben.browser.get(f"/promotions/{id}/open", {"to": "/@a\r\nb"}).url == "/@a%0D%0Ab"


def test_the_daily_cap_starts_afresh_and_the_budget_does_not(ana, ben, cy, boss):
    id = run(ana, budget=14, daily_cap=9)
    late = offered(boss)
    click(ben, offered(ben))
    assert (campaign(ana, id)["state"], offered(cy)) == ("capped", None)
    click(boss, late)
    Campaign.objects.update(last_day=day(-1))
    click(boss, late)  # a repeat, though the first was free
    assert spend(ana, id) == 5
    click(cy, offered(cy))
    assert (campaign(ana, id)["state"], spend(ana, id)) == ("spent", 10)
    body = {"budget": 9, "daily_cap": 9}
    assert "from 10" in ana.call("put", f"promotions/campaigns/{id}", body, expect=422)["error"]


def at_once(requests):
    """Sends each (person, path, body) from a thread and a connection of its own."""
    start = Barrier(len(requests))

    def send(request):
        person, path, body = request
        try:
            client = Client(headers=person.app.headers, **person.app.defaults)
            connection.ensure_connection()
            start.wait(30)
            return client.post(f"/api/v1/{path}", body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(requests)) as threads:
        return sorted(threads.map(send, requests))


@pytest.mark.django_db(transaction=True)
def test_clicks_at_once_pass_neither_the_budget_nor_the_cap_and_count_once(ana):
    readers = [Person.join(f"reader{number}") for number in range(8)]
    spent = 0
    for budget, daily_cap, expected in [(17, 17, 15), (100, 11, 10), (100, 100, 40)]:
        id = run(ana, budget=budget, daily_cap=daily_cap)
        clicks = [
            (reader, f"promotions/{id}/click", {"ticket": offered(reader)["ticket"]})
            for reader in readers
        ]
        assert at_once(clicks * 2) == [200] * 16
        paid = Entry.objects.filter(campaign=id).aggregate(all=Sum("credits"))["all"]
        assert spend(ana, id) == Day.objects.get(campaign=id).spend == -paid == expected
        spent += expected
    balance = 0
    for entry in Entry.objects.order_by("pk"):
        assert entry.balance == (balance := balance + entry.credits)
    assert Wallet.objects.get().balance == balance == 600 - spent

    free = ana.get("promotions/credits")["free"]
    terms = {"ends_on": day(1), "budget": free, "daily_cap": 1, "bid": 1}
    rivals = [(ana, "promotions/campaigns", terms | {"status_id": ana.tweet()}) for _ in range(4)]
    assert at_once(rivals) == [200, 422, 422, 422]
