"""Where a link leads, and whether to warn first. A warm answer takes one Redis call and no SQL.

Each cached answer names the edition of the block list that it was read under. A change to the list,
or a moderator's decision, drops the edition, which outdates them all.
"""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string
from redis import RedisError

from core.errors import NotFound
from core.redis import key, timeline_store
from links import addresses
from links.models import ShortLink
from links.queries import block_on

EDITION = "links:edition"
KEEP_SECONDS = 600  # so also how long an answer can outlive a change that Redis missed


class Destination(NamedTuple):
    url: str
    is_blocked: bool
    reason: str


def of_code(code: str) -> Destination:
    def read() -> Destination:
        link = ShortLink.objects.filter(code=code, owner__suspended_at=None).first()
        if link is None or any(import_string(path)(link) for path in settings.LINK_WITHHOLDERS):
            raise NotFound
        return _judged(link.url)

    if not addresses.CODE.fullmatch(code):
        raise NotFound
    return _cached(f"links:code:{code}", read)


def of_url(url: str) -> Destination:
    domain = addresses.domain_of(url)
    found = _cached(f"links:domain:{domain}", lambda: _judged(url)._replace(url=""))
    return found._replace(url=url)


def _judged(url: str) -> Destination:
    block = block_on(url)
    return Destination(url, block is not None, block.reason if block else "")


def _cached(name: str, read: Callable[[], Destination]) -> Destination:
    store = timeline_store()
    try:
        found: Any = store.mget(key(EDITION), key(name))
        edition, stored = found
        if edition and stored and stored.startswith(edition):
            return Destination(*orjson.loads(stored.removeprefix(edition)))
        if not edition:
            store.set(key(EDITION), edition := secrets.token_hex(8).encode())
    except RedisError:
        return read()
    destination = read()
    with suppress(RedisError):
        store.set(key(name), edition + orjson.dumps(list(destination)), ex=KEEP_SECONDS)
    return destination


def forget(codes: Iterable[str]) -> None:
    _drop_on_commit([f"links:code:{code}" for code in codes])


def forget_all() -> None:
    _drop_on_commit([EDITION])


def _drop_on_commit(names: list[str]) -> None:
    def drop() -> None:
        with suppress(RedisError):
            timeline_store().delete(*map(key, names))

    if names:
        transaction.on_commit(drop)
