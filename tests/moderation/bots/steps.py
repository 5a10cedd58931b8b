import itertools
from datetime import timedelta
from random import Random

from django.core.management import call_command
from django.utils import timezone

from accounts.models import Account
from core.ids import IDS_IN_A_SECOND, next_id
from core.runner import drain
from moderation.models import Case
from ops.evaluation.scripted_bots import SYLLABLES
from tests.moderation.steps import QUEUE
from tweets.actions.backdating import add_backdated
from tweets.models import Tweet

HOUR, DAY = 3600, 86400
_numbers = itertools.count()


def members(count, **fields):
    """With profiles that give the rules nothing."""
    plain = {"bio": "I live here", "created_at": timezone.now() - timedelta(days=200)}
    return Account.objects.bulk_create(
        Account(username=f"member{next(_numbers)}", **plain | fields) for _ in range(count)
    )


def words():
    """Ten that nobody has said before."""
    random = Random(next(_numbers))
    return " ".join("".join(random.choices(SYLLABLES, k=3)) for _ in range(10))


def write(author, tweets, *, ago=DAY, **fields):
    """`tweets` are (seconds, text), counted from some seconds ago."""
    start, rows = next_id() - ago * IDS_IN_A_SECOND, []
    for seconds, text in tweets:
        id = start + int(seconds * IDS_IN_A_SECOND) + next(_numbers)
        values = {"visibility": "public"} | fields
        rows.append(Tweet(id=id, conversation_id=id, author=author, text=text, **values))
    add_backdated(rows)
    return rows


def on_the_clock(count=15, *, every=600):
    return [(turn * every, words()) for turn in range(count)]


def now_and_then(texts):
    return [(turn**3 + turn % 2 * 40, text) for turn, text in enumerate(texts)]


def scan():
    """The usernames that wait in the queue afterwards, with their reasons."""
    drain(["default"])
    call_command("run_task", "scan_for_bots")
    waiting = Case.objects.filter(kind="bot", closed_at=None)
    return {one.account.username: " ".join(one.flag.reasons) for one in waiting}


def is_suspected(account):
    return Account.objects.get(pk=account.pk).suspected_at is not None


def decide(moderator, action, *accounts):
    cases = Case.objects.filter(account__in=accounts, closed_at=None)
    form = {"action": action, "_selected_action": list(cases.values_list("pk", flat=True))}
    moderator.browser.post(QUEUE, form)
    assert not cases.exists()
