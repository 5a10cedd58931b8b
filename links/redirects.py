"""Where a link leads, and whether to warn first. A warm answer takes one Redis call and no SQL.

Each cached answer names the edition of the block list that it was read under. A change to the list,
or a moderator's decision, drops the edition, which outdates them all. The answers are in groups,
each with an edition of its own, so that on a Cluster no one node sees every click.
"""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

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

GROUPS = 100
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
    return _cached(f"code:{code}", read)


def of_url(url: str) -> Destination:
    domain = addresses.domain_of(url)
    found = _cached(f"domain:{domain}", lambda: _judged(url)._replace(url=""))
    return found._replace(url=url)


def _judged(url: str) -> Destination:
    block = block_on(url)
    return Destination(url, block is not None, block.reason if block else "")


def _key(name: str, group: int) -> str:
    return key(f"links:{{{group}}}:{name}")


def _group_of(name: str) -> int:
    return crc32(name.encode()) % GROUPS


def _cached(name: str, read: Callable[[], Destination]) -> Destination:
    edition_key, answer_key = (_key(one, _group_of(name)) for one in ("edition", name))
    try:
        store = timeline_store()
        found: Any = store.mget(edition_key, answer_key)
        edition, stored = found
        if edition and stored and stored.startswith(edition):
            return Destination(*orjson.loads(stored.removeprefix(edition)))
        if not edition:
            store.set(edition_key, edition := secrets.token_hex(8).encode())
    except RedisError:
        return read()
    destination = read()
    with suppress(RedisError):
        store.set(answer_key, edition + orjson.dumps(list(destination)), ex=KEEP_SECONDS)
    return destination


def forget(codes: Iterable[str]) -> None:
    names = (f"code:{code}" for code in codes)
    _drop_on_commit([_key(name, _group_of(name)) for name in names])


def forget_all() -> None:
    _drop_on_commit([_key("edition", group) for group in range(GROUPS)])


def _drop_on_commit(keys: list[str]) -> None:
    def drop() -> None:
        with suppress(RedisError):
            timeline_store().delete(*keys)

    if keys:
        transaction.on_commit(drop)
