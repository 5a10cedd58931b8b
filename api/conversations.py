"""A thread of a chat as Mastodon's Conversation."""

from collections.abc import Collection, Sequence

import orjson

from api import shapes, statuses
from tweets.conversations import Conversation, holding


def each(conversations: Sequence[Conversation]) -> list[bytes]:
    last_statuses = statuses.each([one.last for one in conversations])
    return [
        orjson.dumps(
            {
                "id": str(one.row.pk),
                "unread": one.is_unread,
                "accounts": [shapes.account(account) for account in one.others],
                "last_status": orjson.Fragment(last),
            }
        )
        for one, last in zip(conversations, last_statuses, strict=True)
    ]


def for_stream(tweet_ids: Collection[int]) -> list[tuple[int, bytes]]:
    """For each conversation that holds one of the tweets: whose it is, and its JSON."""
    found = holding(tweet_ids)
    return list(zip((one.row.account_id for one in found), each(found), strict=True))
