"""The open sockets of one process. It hears of each change once, and asks SQL whom to tell."""

import asyncio
import itertools
import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Protocol

from channels.db import database_sync_to_async
from redis import RedisError

from accounts.sessions import SignIn, still_valid
from core import live, presence
from core.errors import OUTAGES
from core.redis import queue_store
from timelines import audience
from web.muted_words import unhidden

logger = logging.getLogger(__name__)

MOST_SOCKETS_PER_ACCOUNT = 20
TICK_SECONDS = 3
TICKS_BETWEEN_ACCESS_CHECKS = 5
# Tells a client that it may have missed something, and should ask.
CATCH_UP = {"type": "catch_up"}


class Socket(Protocol):
    sign_in: SignIn
    stream: str  # the timeline that its page shows, or nothing

    async def send_json(self, content: Any) -> None: ...

    async def refuse(self) -> None: ...


class Hub:
    def __init__(self) -> None:
        self.sockets: defaultdict[int, set[Socket]] = defaultdict(set)
        self.tasks: list[asyncio.Task[None]] = []
        self.is_listening = False
        self.missed_something = False

    def has_room_for(self, account_id: int) -> bool:
        return len(self.sockets.get(account_id, ())) < MOST_SOCKETS_PER_ACCOUNT

    async def join(self, socket: Socket) -> None:
        self.sockets[socket.sign_in.account_id].add(socket)
        if not self.tasks:
            self.tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._watch())]
        if self.is_listening:
            await socket.send_json(CATCH_UP)

    def leave(self, socket: Socket) -> None:
        account_id = socket.sign_in.account_id
        self.sockets[account_id].discard(socket)
        if not self.sockets[account_id]:
            del self.sockets[account_id]
        if not self.sockets:
            for task in self.tasks:
                task.cancel()
            self.tasks, self.is_listening = [], False

    def _of(self, account_ids: Iterable[int]) -> list[Socket]:
        return [socket for id in account_ids for socket in self.sockets.get(id, ())]

    async def _tell_all(self, message: dict[str, str]) -> None:
        for socket in self._of(self.sockets):
            await socket.send_json(message)

    async def _listen(self) -> None:
        layer = live.channel_layer()
        channel = await self._subscribe()
        try:
            self.is_listening = True
            await self._tell_all(CATCH_UP)
            while True:
                message = await layer.receive(channel)
                try:
                    await self._handle(message)
                except Exception:
                    logger.exception("A live update was not delivered")
                    self.missed_something = True
        finally:
            await layer.group_discard(live.GROUP, channel)

    async def _subscribe(self) -> str:
        layer = live.channel_layer()
        while True:
            try:
                channel: str = await layer.new_channel()
                await layer.group_add(live.GROUP, channel)
            except RedisError:
                await asyncio.sleep(1)
            else:
                return channel

    async def _handle(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case "posted":
                await self._announce(message["ids"])
            case "deleted":
                await self._announce_deletions(message["ids"])
            case "check_access":
                await self._check_access(self._of(message["accounts"]))

    async def _announce(self, ids: list[int]) -> None:
        watching = {(s.sign_in.account_id, s.stream) for s in self._of(self.sockets) if s.stream}
        arrivals = await database_sync_to_async(audience.arrivals)(ids, watching)
        for arrival in await database_sync_to_async(unhidden)(arrivals):
            hint = {"type": "tweet", "id": str(arrival.id), "shows": str(arrival.shown_id)}
            for socket in self._of([arrival.reader_id]):
                if socket.stream == arrival.stream:
                    await socket.send_json(hint)

    async def _announce_deletions(self, ids: list[int]) -> None:
        witnesses = await database_sync_to_async(audience.witnesses)(ids, list(self.sockets))
        for reader_id, id in witnesses:
            for socket in self._of([reader_id]):
                await socket.send_json({"type": "delete", "id": str(id)})

    async def _check_access(self, sockets: list[Socket]) -> None:
        valid = await database_sync_to_async(still_valid)({socket.sign_in for socket in sockets})
        # Shielded, as this task is cancelled when its last socket leaves.
        await asyncio.shield(
            asyncio.gather(*(s.refuse() for s in sockets if s.sign_in not in valid))
        )

    async def _watch(self) -> None:
        """Notices a restart of Redis, which the channel layer rides out without a word."""
        last_run, is_catch_up_due = None, False
        for tick in itertools.count():
            try:
                run = (await asyncio.to_thread(queue_store().info, "server"))["run_id"]
                if is_catch_up_due:
                    await self._tell_all(CATCH_UP)
                # A tick later, by when the layer has subscribed again.
                is_catch_up_due = self.missed_something or last_run not in (None, run)
                last_run = run
                self.missed_something = False
                if tick % TICKS_BETWEEN_ACCESS_CHECKS == TICKS_BETWEEN_ACCESS_CHECKS - 1:
                    await asyncio.to_thread(presence.note_online, list(self.sockets))
                    await self._check_access(self._of(self.sockets))
            except (RedisError, *OUTAGES):
                self.missed_something = True
            await asyncio.sleep(TICK_SECONDS)


hub = Hub()
