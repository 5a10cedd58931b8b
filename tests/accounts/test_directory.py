import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import directory
from accounts.actions import membership
from accounts.models import Account
from core import db
from tests.factories import AccountFactory
from tests.people import Person, set_site


def names_in(html):
    return re.findall(r'<span class="handle">@(\w+)', html.partition("<main")[2])


def test_it_is_ordered_by_the_last_tweet_or_by_joining(ana, ben, cy, nobody):
    ben.tweet()
    ana.tweet()
    assert nobody.ids("directory") == [ana.id, ben.id, cy.id]
    assert nobody.ids("directory", order="new") == [cy.id, ben.id, ana.id]
    assert nobody.ids("directory", offset=1, limit=1, local="true") == [ben.id]
    assert names_in(nobody.page("/directory")) == ["ana", "ben", "cy"]
    assert names_in(cy.page("/directory/new")) == ["cy", "ben", "ana"]


def test_it_leaves_out_the_unwilling_the_marked_and_those_across_a_block(ana, nobody):
    shy, gone, limited, waiting, blocked, blocker = (Person.join(f"p{n}") for n in range(6))
    shy.update(discoverable=False)
    membership.set_suspended(account=gone.account, suspended=True)
    membership.set_limited(account=limited.account, limited=True)
    Account.objects.filter(pk=waiting.id).update(approved=False)
    ana.relate("block", blocked)
    blocker.relate("block", ana)
    assert set(nobody.ids("directory")) == {ana.id, blocked.id, blocker.id}
    assert ana.ids("directory") == [ana.id]
    set_site(members_only=True)
    nobody.get("directory", expect=401)
    assert nobody.browser.get("/directory").url.startswith("/auth/login/")


def test_pages_lead_on_until_the_directory_ends(nobody, monkeypatch):
    monkeypatch.setattr(directory, "LENGTH", 45)
    for number in range(50):
        AccountFactory(username=f"p{number}", imported=True)
    first = nobody.page("/directory/new")
    second = nobody.page(re.search(r'href="([^"]+)" rel="next"', first)[1])
    assert names_in(first) + names_in(second) == [f"p{number}" for number in range(49, 4, -1)]
    assert 'rel="next"' not in second
    assert nobody.ids("directory", offset=2**63 - 1) == []


@pytest.mark.parametrize("query", [{"order": "x"}, {"offset": "-1"}, {"local": "maybe"}])
def test_a_bad_parameter_is_named(nobody, query):
    assert next(iter(query)) in nobody.get("directory", expect=422, **query)["error"]


@pytest.mark.parametrize("order", directory.Order.values)
def test_each_order_walks_an_index(ana, order):
    db.execute("""INSERT INTO accounts_account (username)
                  SELECT 'p' || n FROM generate_series(1, 3000) n""")
    db.execute("ANALYZE accounts_account")
    with CaptureQueriesContext(connection) as queries:
        directory.listed(viewer=ana.account, order=order, offset=0, limit=40)
    assert f"directory_{order}" in "".join(db.column(f"EXPLAIN {queries[0]['sql']}"))
