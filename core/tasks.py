"""Periodic tasks. A due task becomes an event, and so is leased and retried like any other."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from core import db
from core.events import QUEUE_OF_LANE, emit, wake
from core.models import Event, Lane

TASK_DUE = "task.due"


@dataclass(frozen=True)
class Task:
    run: Callable[[], None]
    every: timedelta
    lane: Lane


tasks: dict[str, Task] = {}


def periodic(
    *, every: timedelta, lane: Lane = Lane.LONG
) -> Callable[[Callable[[], None]], Callable[[], None]]:
    def register(function: Callable[[], None]) -> Callable[[], None]:
        tasks[function.__name__] = Task(function, every, lane)
        return function

    return register


# The row's lock lets one scheduler claim a task, however many are running.
CLAIM = """
INSERT INTO core_taskrun (name, queued_at) VALUES (%(name)s, statement_timestamp())
ON CONFLICT (name) DO UPDATE SET queued_at = excluded.queued_at
WHERE core_taskrun.queued_at <= excluded.queued_at - %(every)s
"""


def queue_due_tasks() -> None:
    for name, task in tasks.items():
        with transaction.atomic():
            if db.execute(CLAIM, {"name": name, "every": task.every}):
                emit(TASK_DUE, lane=task.lane, payload={"task": name})


def wake_for_due_events() -> None:
    """Covers what no commit announces: retries, leases that ran out, and lost wake-ups."""
    for lane in Event.objects.filter(due_at__lte=Now()).values_list("lane", flat=True).distinct():
        wake(QUEUE_OF_LANE[Lane(lane)])
