"""Counters for the admin's dashboard. A process adds them up, and sends them once a second."""

import threading
import time
from collections import Counter
from contextlib import suppress

from redis import RedisError

from core.redis import key, queue_store

MINUTES_KEPT = 15

_lock = threading.Lock()
_unsent: Counter[str] = Counter()
_sent_at = 0.0


def count(name: str, amount: int = 1) -> None:
    with _lock:
        _unsent[name] += amount
    if time.monotonic() > _sent_at + 1:
        send()


def send() -> None:
    global _sent_at
    with _lock:
        counts, _sent_at = dict(_unsent), time.monotonic()
        _unsent.clear()
    minute = _key(0)
    with suppress(RedisError), queue_store().pipeline(transaction=False) as pipeline:
        for name, amount in counts.items():
            pipeline.hincrby(minute, name, amount)
        pipeline.expire(minute, MINUTES_KEPT * 60)
        pipeline.execute()


def recent() -> Counter[str]:
    """Every process's counts over the last `MINUTES_KEPT` minutes."""
    send()
    with queue_store().pipeline(transaction=False) as pipeline:
        for minutes_ago in range(MINUTES_KEPT):
            pipeline.hgetall(_key(minutes_ago))
        minutes = pipeline.execute()
    totals: Counter[str] = Counter()
    for counts in minutes:
        totals.update({name.decode(): int(amount) for name, amount in counts.items()})
    return totals


def _key(minutes_ago: int) -> str:
    return key(f"stats:{int(time.time()) // 60 - minutes_ago}")
