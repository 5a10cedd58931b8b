"""A chat as Mastodon's Conversation."""

from collections.abc import Collection, Sequence

import orjson

from api import shapes, statuses
from tweets import chats


def each(summaries: Sequence[chats.Summary]) -> list[bytes]:
    last_statuses = statuses.each([summary.last for summary in summaries])
    return [
        orjson.dumps(
            {
                "id": str(summary.chat.pk),
                "unread": summary.chat.is_unread,
                "accounts": [shapes.account(account) for account in summary.others],
                "last_status": orjson.Fragment(last),
            }
        )
        for summary, last in zip(summaries, last_statuses, strict=True)
    ]


def for_stream(tweet_ids: Collection[int]) -> list[tuple[int, bytes]]:
    """For each chat that holds one of the tweets: whose it is, and the Conversation."""
    summaries = chats.holding(tweet_ids)
    return list(
        zip((summary.chat.account_id for summary in summaries), each(summaries), strict=True)
    )
