"""Brings thresholds, decisions and held tweets from before 0002 into its shape."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import F

PENALTIES = ["hide", "warn", "limit", "suspend"]
# What one request wrote is no further apart than this.
MOMENT = timedelta(seconds=3)


def keep_own_thresholds(apps: Apps, editor: object) -> None:
    """They were chosen for every tweet. Merely opening their page stores the defaults."""
    thresholds = apps.get_model("moderation", "Thresholds").objects
    thresholds.exclude(warn=0.7, hold=0.92).update(scope="all")


def join_decisions(apps: Apps, editor: object) -> None:
    """One action wrote a decision for each case, and one more for each held tweet that it hid."""
    decisions = apps.get_model("moderation", "Decision").objects
    rows = decisions.filter(action__in=PENALTIES, undone_at=None)
    first = last = None
    for row in rows.annotate(mark=F("case__flag__mark")).order_by("account", "pk").iterator():
        if last and _is_of_one_action(first, last, row):
            decisions.filter(pk=row.pk).update(part_of=first, joins=first)
        else:
            first = row
        last = row


def _is_of_one_action(first: Any, last: Any, row: Any) -> bool:
    is_same_hand = (row.account_id, row.moderator_id) == (first.account_id, first.moderator_id)
    if not is_same_hand or row.created_at - last.created_at > MOMENT:
        return False
    if row.case_id == last.case_id:
        return bool(row.action == "hide" and row.mark == "held")
    return (row.action, _hours(row)) == (first.action, _hours(first))


def _hours(row: Any) -> int | None:
    return round((row.until - row.created_at) / timedelta(hours=1)) if row.until else None


def mend_holds(apps: Apps, editor: object) -> None:
    held = apps.get_model("moderation", "Flag").objects.filter(mark="held")
    # Undoing a penalty's two rows could publish a tweet that the queue still called held.
    held.filter(case__closed_at=None, case__tweet__restriction="").update(mark="queued")

    never_out = (
        held.exclude(case__tweet__restriction="")
        .exclude(case__decisions__undone_at__isnull=False)
        .exclude(reasons__contains=["It was scored after it went out."])
    )
    Hold = apps.get_model("tweets", "Hold")
    for id, opened_at in never_out.values_list("case__tweet", "case__opened_at"):
        if opened_at - datetime.fromtimestamp((id >> 16) / 1000, UTC) < MOMENT:
            Hold.objects.get_or_create(pk=id)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0002_scope_and_whole_decisions"), ("tweets", "0002_hold")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (keep_own_thresholds, join_decisions, mend_holds)
    ]
