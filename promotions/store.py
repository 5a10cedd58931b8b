"""All that Redis holds: a reader's views today, the audiences that they fit, and impressions."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from redis import RedisError

from core.ids import EPOCH
from core.redis import Script, key, queue_store
from promotions.auction import Offer

FITS_SECONDS = 15 * 60
DAY_SECONDS = 24 * 3600
IMPRESSIONS = "promotions:impressions"  # by "campaign:day", and with nothing about readers
FITS_UNKNOWN = -1

_take_view = Script(__file__, "take_view.lua")
_undo_view = Script(__file__, "undo_view.lua")


def _fits_key(reader_id: int) -> str:
    return key(f"promotions:fits:{reader_id}")


def _views_key(reader_id: int) -> str:
    return key(f"promotions:views:{reader_id}")


def day_number() -> int:
    return int(time.time()) // DAY_SECONDS


def take_view(reader_id: int, ranked: Iterable[Offer], *, stamp: int, cap: int, day: int) -> int:
    """The campaign whose view was counted, or 0, or `FITS_UNKNOWN`. Views go at midnight, UTC.

    `stamp` names all that the reader's fits are worked out from.
    """
    keys = [_fits_key(reader_id), _views_key(reader_id), key(IMPRESSIONS)]
    ids = " ".join([f"*{offer.id}" if offer.is_targeted else str(offer.id) for offer in ranked])
    return int(_take_view(queue_store(), keys, [ids.encode(), stamp, cap, day]))


def undo_view(reader_id: int, campaign_id: int, *, day: int) -> None:
    _undo_view(queue_store(), [_views_key(reader_id), key(IMPRESSIONS)], [campaign_id, day])


def keep_fits(reader_id: int, ids: Iterable[int], *, stamp: int) -> None:
    fits = f"{stamp}: {' '.join(map(str, ids))} "
    queue_store().set(_fits_key(reader_id), fits, ex=FITS_SECONDS)


def forget_fits(reader_id: int) -> None:
    with suppress(RedisError):  # they expire anyway
        queue_store().delete(_fits_key(reader_id))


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
