"""Timelines' ids in Redis. `lua/header.lua` gives the format.

A list holds every id of its timeline from its floor up to now, and may hold others too. It never
decides what a reader sees: it proposes, and the rules in SQL decide.
"""

import secrets
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings
from redis import RedisError

from core.ids import SEQUENCE_BITS
from core.redis import Script, key, timeline_store

KEEP_SECONDS = 5 * 24 * 3600
# If the request that planted a list dies before filling it, another takes over after this long.
FILL_SECONDS = 10
# A list starts this deep, as a deeper one is dear to build and seldom read. Pushes grow it.
FIRST_DEPTH = 200
HEADER_BYTES = 32
FILLED = bytes(8)

_open = Script(__file__, "header.lua", "open.lua")
_fill = Script(__file__, "header.lua", "fill.lua")
_push = Script(__file__, "header.lua", "push.lua")


class CachedList(NamedTuple):
    floor: int
    ids: Sequence[int]  # in any order, with repeats, and with strays from below the floor


def home_key(account_id: int) -> str:
    return key(f"home:{account_id}")


def author_key(account_id: int) -> str:
    return key(f"author:{account_id}")


def read(list_key: str, version: int, newest: Callable[[int], list[int]]) -> CachedList | None:
    """The list, rebuilt from `newest(how_many)` if it is missing or out of date.

    None means that SQL must answer: Redis is down, or another request is rebuilding it.
    """
    ticket = secrets.token_bytes(8)
    with suppress(RedisError):
        arguments: list[bytes | int] = [_pack([version]), ticket, KEEP_SECONDS, FILL_SECONDS]
        stored = _open(timeline_store(), [list_key], arguments)
        if stored[16:24] == ticket:
            stored = _rebuild(list_key, ticket, newest)
        if stored and stored[16:24] == FILLED:
            floor, *ids = struct.unpack_from(f">{len(stored) // 8 - 3}q", stored, 24)
            return CachedList(floor, ids)
    return None


def _rebuild(list_key: str, ticket: bytes, newest: Callable[[int], list[int]]) -> bytes | None:
    # The list was planted before this read, so a tweet that the read misses is pushed to it.
    depth = min(FIRST_DEPTH, settings.TIMELINE_LENGTH)
    ids = newest(depth)
    floor = 0 if len(ids) < depth else (ids[-1] >> SEQUENCE_BITS) + 1 << SEQUENCE_BITS
    arguments: list[bytes | int] = [ticket, _pack([floor]), _pack(ids[::-1]), KEEP_SECONDS]
    filled: bytes | None = _fill(timeline_store(), [list_key], arguments)
    return filled


def push(list_keys: Sequence[str], ids: Sequence[int]) -> None:
    """Add the ids to each of these lists that exists."""
    longest = settings.TIMELINE_LENGTH
    _push(timeline_store(), list_keys, [_pack(ids), longest, max(1, longest * 7 // 8)])


def _pack(ids: Sequence[int]) -> bytes:
    return struct.pack(f">{len(ids)}q", *ids)
