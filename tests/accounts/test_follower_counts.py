from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from accounts.actions import relations
from accounts.models import Account
from tests.people import Person
from transfer.follows import import_follows
from transfer.report import Report
from transfer.tables import Row


@pytest.mark.django_db(transaction=True)
def test_removing_2000_of_2010_followers_at_once_leaves_a_count_of_10():
    ana = Person.join("ana")
    rows = [Row(n, {"follower": f"fan{n}", "followee": "ana"}) for n in range(2010)]
    import_follows(rows, Report())
    fans = list(Account.objects.exclude(pk=ana.account.pk)[:2000])

    def remove(some):
        for fan in some:
            relations.remove_follower(account=ana.account, target=fan)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(remove, [fans[0::2], fans[1::2], fans[:100], fans[-100:]]))
    assert ana.get("accounts/verify_credentials")["followers_count"] == 10
    assert len(ana.get(f"accounts/{ana.id}/followers")) == 10
