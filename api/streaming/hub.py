"""What apps' streams are sent: whole tweets, as each one's account sees them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Protocol

import orjson
from channels.db import database_sync_to_async

from accounts import tokens
from accounts.models import Account
from api import conversations, notifications, statuses
from api.streaming.subscriptions import Name, Subscription
from timelines import audience
from timelines.hub import Hub, Socket


class Stream(Socket, Protocol):
    account: Account
    digest: str  # of its token
    granted: str  # its scope
    subscriptions: dict[Name, Subscription]

    async def emit(self, name: Name, event: str, payload: bytes) -> None: ...


class AppHub(Hub[Stream]):
    async def relay(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case "posted":
                await self._announce(message["ids"])
                await self._announce_messages(message["ids"])
            case "edited":
                await self._announce_edits(message["ids"])
            case "deleted":
                await self._announce_deletions(message["ids"])
            case "notified":
                await self._announce_notifications(message["ids"], set(message["accounts"]))

    async def catch_up(self, sockets: list[Stream]) -> None:
        """Mastodon's API has no event for this. Apps find what they missed when they refresh."""

    def without_access(self, sockets: list[Stream]) -> list[Stream]:
        valid = tokens.still_valid({stream.digest for stream in sockets})
        return [stream for stream in sockets if stream.digest not in valid]

    def _subscribed(self, account_ids: Iterable[int]) -> list[tuple[Stream, Subscription]]:
        return [(s, one) for s in self.of(account_ids) for one in s.subscriptions.values()]

    def _watching(self) -> audience.Watching:
        subscribed = self._subscribed(self.sockets)
        return {(stream.account_id, one.timeline) for stream, one in subscribed if one.timeline}

    async def _announce(self, ids: list[int]) -> None:
        found = await database_sync_to_async(audience.arrivals)(ids, self._watching())
        await self._send_tweets("update", [(one.reader_id, one.stream, one.id) for one in found])

    async def _announce_edits(self, ids: list[int]) -> None:
        rows = await database_sync_to_async(audience.with_retweets)(ids)
        found = await database_sync_to_async(audience.arrivals)(rows, self._watching())
        edited = dict.fromkeys((one.reader_id, one.stream, one.shown_id) for one in found)
        await self._send_tweets("status.update", edited)

    async def _announce_deletions(self, ids: list[int]) -> None:
        rows = await database_sync_to_async(audience.with_retweets)(ids)
        for gone in await database_sync_to_async(audience.departures)(rows, self._watching()):
            for stream, subscription in self._subscribed([gone.reader_id]):
                if subscription.timeline == gone.stream:
                    await stream.emit(subscription.name, "delete", b"%d" % gone.id)

    async def _send_tweets(self, event: str, wanted: Iterable[tuple[int, str, int]]) -> None:
        """`wanted` is (account, timeline, tweet)."""
        by_account: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
        for account_id, timeline, id in wanted:
            by_account[account_id].append((timeline, id))
        for account_id, rows in by_account.items():
            if not (streams := self.of([account_id])):
                continue
            ids = {id for _, id in rows}
            rendered = await database_sync_to_async(statuses.by_id)(streams[0].account, ids)
            for stream, subscription in self._subscribed([account_id]):
                for timeline, id in rows:
                    status = rendered.get(id) if timeline == subscription.timeline else None
                    if status and (not subscription.only_media or _has_media(status)):
                        await stream.emit(subscription.name, event, status)

    def _listening_for(self, event: str, account_ids: Iterable[int]) -> set[int]:
        return {s.account_id for s, one in self._subscribed(account_ids) if event in one.also}

    async def _announce_messages(self, ids: list[int]) -> None:
        listening = self._listening_for("conversation", self.sockets)
        if listening and await database_sync_to_async(audience.correspondents)(ids, listening):
            found = await database_sync_to_async(conversations.for_stream)(ids)
            await self._send_own("conversation", found)

    async def _announce_notifications(self, ids: list[int], account_ids: set[int]) -> None:
        if ids and (listening := self._listening_for("notification", account_ids)):
            found = await database_sync_to_async(notifications.for_stream)(ids, listening)
            await self._send_own("notification", found)

    async def _send_own(self, event: str, payloads: Iterable[tuple[int, bytes]]) -> None:
        """Each of `payloads` is an account, and JSON that is for it alone."""
        for account_id, payload in payloads:
            for stream, subscription in self._subscribed([account_id]):
                if event in subscription.also and _may_have(stream, payload):
                    await stream.emit(subscription.name, event, payload)


def _may_have(stream: Stream, payload: bytes) -> bool:
    return tokens.may_read_messages(stream.granted) or not notifications.is_about_a_message(payload)


def _has_media(status: bytes) -> bool:
    return bool(orjson.loads(status)["media_attachments"])


hub = AppHub()
