"""Ids that sort by time: Unix milliseconds × 65,536, plus 16 bits of a sequence."""

from datetime import UTC, datetime, timedelta

from django.db import models

from core import db

SEQUENCE_BITS = 16
IDS_IN_A_SECOND = 1000 << SEQUENCE_BITS
IDS_IN_A_DAY = 86400 * IDS_IN_A_SECOND
LARGEST_ID = 2**63 - 1
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


class NextId(models.Func):
    """A fresh id, from the database's clock, so that every machine agrees on the order."""

    function = "next_id"
    output_field = models.BigIntegerField()


def next_id() -> int:
    return int(db.column("SELECT next_id()")[0])


def first_id_at(moment: datetime) -> int:
    return (moment - EPOCH) // MILLISECOND << SEQUENCE_BITS


def time_of(id: int) -> datetime:
    return EPOCH + (id >> SEQUENCE_BITS) * MILLISECOND


def seconds_of(id: int) -> float:
    return id / IDS_IN_A_SECOND


def parse_id(text: str) -> int | None:
    """The id that a piece of a request spells, if it could be one."""
    if text.isascii() and text.isdecimal() and len(text) <= 19 and int(text) <= LARGEST_ID:
        return int(text)
    return None
