"""The two Redis stores. Anything in either may be lost at any time."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django_redis import get_redis_connection
from redis import Redis
from redis.exceptions import NoScriptError


@cache
def queue_store() -> Redis:
    """Jobs, pub/sub and rate limits."""
    client: Redis = get_redis_connection("default")
    return client


@cache
def timeline_store() -> Redis:
    """Timelines and rendered fragments. It evicts when full."""
    client: Redis = get_redis_connection("timelines")
    return client


def key(name: str) -> str:
    return f"{settings.REDIS_PREFIX}:{name}"


class Script:
    """A Lua script, joined from files in the `lua` folder beside the module that runs it."""

    def __init__(self, module_file: str, *names: str) -> None:
        folder = Path(module_file).with_name("lua")
        self.source = "".join((folder / name).read_text() for name in names)
        self.digest = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()

    def __call__(self, store: Redis, keys: Sequence[str], args: Sequence[bytes | int]) -> Any:
        try:
            return store.evalsha(self.digest, len(keys), *keys, *args)
        except NoScriptError:
            return store.eval(self.source, len(keys), *keys, *args)
