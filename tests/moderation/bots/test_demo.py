from random import Random

from accounts.models import Account
from ops.demo.spam_ring import add_spam_ring
from tests.moderation.bots.steps import members, on_the_clock, scan, write


def test_the_ring_waits_in_the_queue_and_the_scripted_residents_never_do(db):
    residents = members(20)
    add_spam_ring(residents, Random(1))
    write(residents[0], on_the_clock())
    queue = scan()
    assert [name[:16] for name in queue] == ["clockwork_magpie"] * 4
    assert all("Posts in a ring" in reasons for reasons in queue.values())
    assert Account.objects.exclude(suspected_at=None).count() == 4
