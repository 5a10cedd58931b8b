"""All that Redis holds: a reader's views today, the audiences that they fit, and impressions."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from redis import RedisError

from core.ids import EPOCH
from core.redis import Script, key, queue_store

FITS_SECONDS = 15 * 60
DAY_SECONDS = 24 * 3600
IMPRESSIONS = "promotions:impressions"  # by "campaign:day", and with nothing about readers

_recall = Script(__file__, "recall.lua")
_count_view = Script(__file__, "count_view.lua")


class Recalled(NamedTuple):
    capped_ids: set[int]
    fitting_ids: set[int] | None  # None if they must be worked out again


def _fits_key(reader_id: int) -> str:
    return key(f"promotions:fits:{reader_id}")


def _views_key(reader_id: int) -> str:
    return key(f"promotions:views:{reader_id}")


def recall(reader_id: int, *, cap: int, stamp: int) -> Recalled:
    """`stamp` names all that the fits were worked out from."""
    fits, capped_ids = _recall(queue_store(), [_fits_key(reader_id), _views_key(reader_id)], [cap])
    numbers = list(map(int, fits.split()))
    return Recalled(set(capped_ids), set(numbers[1:]) if numbers[:1] == [stamp] else None)


def keep_fits(reader_id: int, ids: Iterable[int], *, stamp: int) -> None:
    queue_store().set(_fits_key(reader_id), " ".join(map(str, [stamp, *ids])), ex=FITS_SECONDS)


def forget_fits(reader_id: int) -> None:
    with suppress(RedisError):  # they expire anyway
        queue_store().delete(_fits_key(reader_id))


def count_view(reader_id: int, campaign_id: int, *, cap: int) -> bool:
    """False if another page has just taken the reader's last view. Views go at midnight, UTC."""
    day = int(time.time()) // DAY_SECONDS
    keys = [_views_key(reader_id), key(IMPRESSIONS)]
    midnight, field = (day + 1) * DAY_SECONDS, b"%d:%d" % (campaign_id, day)
    return bool(_count_view(queue_store(), keys, [campaign_id, cap, midnight, field]))


Impressions = list[tuple[int, date, int]]  # campaign, day, count


def waiting_impressions(campaign_ids: Sequence[int]) -> Impressions:
    with suppress(RedisError):
        counts = queue_store().hgetall(key(IMPRESSIONS)) if campaign_ids else {}
        return [row for row in _parsed(counts) if row[0] in campaign_ids]
    return []


def take_impressions() -> Impressions:
    taking = queue_store().pipeline()
    taking.hgetall(key(IMPRESSIONS))
    taking.delete(key(IMPRESSIONS))
    return _parsed(taking.execute()[0])


def _parsed(counts: Any) -> Impressions:
    rows = (map(int, (*field.split(b":"), count)) for field, count in counts.items())
    return [(id, EPOCH.date() + timedelta(days=day), count) for id, day, count in rows]
