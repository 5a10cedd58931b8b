"""Leases waiting events and runs their handlers."""

import logging
import time
import traceback
from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

import orjson
from django.db.models import F
from django.db.models.functions import Now

from core import db, stats
from core.errors import MediaStoreDown, is_outage
from core.events import QUEUE_OF_LANE, Hopeless, handlers, wake, wake_key
from core.models import Event, Lane
from core.redis import key, queue_store

logger = logging.getLogger(__name__)

# Each round takes some events from every lane, so the first lanes lead and none starves.
BATCH_SIZES = {Lane.TWEETS: 100, Lane.RESPONSES: 50, Lane.OTHER: 10, Lane.LONG: 1, Lane.OUTSIDE: 50}
BATCH_SIZES[Lane.MAIL] = 1  # a batch that fails runs again, and would send its first mails twice
LEASES = {
    "default": timedelta(seconds=10),
    "long": timedelta(minutes=15),
    "outside": timedelta(seconds=30),
}
MOST_ATTEMPTS = 10
OUTAGE_PAUSE = timedelta(seconds=2)
MEDIA_OUTAGE_PAUSE = timedelta(seconds=30)  # each try may fetch a page or convert a video again
# A job hands over to the next one this often, so that its worker can be stopped.
JOB_SECONDS = 2
# A round costs much the same for one event as for twenty, so let a few gather between rounds.
SHORTEST_ROUND = 0.05
HEARTBEAT_SECONDS = 10

LEASE = """
UPDATE core_event SET due_at = statement_timestamp() + %(lease)s, attempts = attempts + 1
WHERE id = ANY(ARRAY(
    SELECT waiting.id
    FROM unnest(%(lanes)s::smallint[], %(sizes)s::int[]) AS wanted(lane, size),
    LATERAL (
        SELECT id FROM core_event
        WHERE lane = wanted.lane AND due_at <= statement_timestamp()
        ORDER BY due_at LIMIT wanted.size
        FOR UPDATE SKIP LOCKED
    ) waiting
))
RETURNING *
"""


def run_job(queue: str) -> None:
    """The RQ job. It carries no work of its own, so losing it loses nothing."""
    queue_store().delete(wake_key(queue))
    queue_store().set(heartbeat_key(queue), 1, ex=HEARTBEAT_SECONDS)
    deadline = time.monotonic() + JOB_SECONDS
    while True:
        started = time.monotonic()
        if not run_round(queue):
            break
        if time.monotonic() > deadline:
            wake(queue)
            break
        time.sleep(max(0, started + SHORTEST_ROUND - time.monotonic()))
    stats.send()


def heartbeat_key(queue: str) -> str:
    return key(f"heartbeat:{queue}")


def run_round(queue: str) -> int:
    """Run one batch from each of the queue's lanes. Returns how many events it took."""
    events = lease(queue)
    batches: defaultdict[tuple[int, str, int], list[Event]] = defaultdict(list)
    for event in events:
        # One that has been tried before runs alone, so that it cannot take others down again.
        batches[event.lane, event.handler, event.pk if event.attempts > 1 else 0].append(event)
    for _, batch in sorted(batches.items()):
        _run(batch)
    return len(events)


def lease(queue: str) -> list[Event]:
    lanes = [lane for lane in Lane if QUEUE_OF_LANE[lane] == queue]
    params = {
        "lease": LEASES[queue],
        "lanes": db.id_array(lane.value for lane in lanes),
        "sizes": db.id_array(BATCH_SIZES[lane] for lane in lanes),
    }
    return sorted(Event.objects.raw(LEASE, params), key=lambda event: event.pk)


def _run(batch: list[Event]) -> None:
    first = batch[0]
    if first.attempts > MOST_ATTEMPTS:
        _record_failure(first, "Its worker stopped, or its lease ran out, on the last attempt.")
        return
    try:
        unfinished = handlers[first.handler](batch) or []
    except Exception as error:
        if is_outage(error):
            _wait_out(error, batch)
        elif len(batch) > 1:
            for event in batch:
                _run([event])
        else:
            cause = {"request_id": first.request_id}
            logger.exception("%s failed on attempt %d", first, first.attempts, extra=cause)
            _record_failure(first, traceback.format_exc(), is_last=isinstance(error, Hopeless))
    else:
        _settle(batch, unfinished)


def _wait_out(outage: Exception, batch: list[Event]) -> None:
    """It is not the events' fault, so it costs them no attempt."""
    logger.warning("%s waits for a store: %s", batch[0].handler, outage)
    pause = MEDIA_OUTAGE_PAUSE if isinstance(outage, MediaStoreDown) else OUTAGE_PAUSE
    waiting = Event.objects.filter(pk__in=[event.pk for event in batch])
    waiting.update(due_at=Now() + pause, attempts=F("attempts") - 1)


SETTLE = """
WITH done AS (DELETE FROM core_event WHERE id = ANY(%(done)s::bigint[]))
UPDATE core_event SET payload = paused.payload, attempts = 0, due_at = statement_timestamp()
FROM jsonb_each(%(paused)s::jsonb) paused(id, payload) WHERE core_event.id = paused.id::bigint
"""


def _settle(batch: list[Event], unfinished: list[Event]) -> None:
    paused = {str(event.pk): event.payload for event in unfinished}
    done = db.id_array(event.pk for event in batch if str(event.pk) not in paused)
    db.execute(SETTLE, {"done": done, "paused": orjson.dumps(paused).decode()})


def _record_failure(event: Event, error: str, *, is_last: bool = False) -> None:
    stats.count(f"failures of {event.handler}")
    back_off = timedelta(seconds=2**event.attempts)
    due_at = None if is_last or event.attempts >= MOST_ATTEMPTS else Now() + back_off
    Event.objects.filter(pk=event.pk).update(due_at=due_at, error=error.replace("\0", ""))


def drain(queues: Collection[str] = tuple(LEASES)) -> None:
    """Help to run events until none is waiting or running. Those that failed for good stay."""
    lanes = [lane for lane in Lane if QUEUE_OF_LANE[lane] in queues]
    while Event.objects.filter(due_at__isnull=False, lane__in=lanes).exists():
        if not sum(run_round(queue) for queue in queues):
            time.sleep(0.05)
