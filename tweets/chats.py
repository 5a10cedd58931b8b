"""The inbox. A direct tweet is filed in a chat of its author's, and of each who may see it."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction

from accounts.models import Account
from core import db
from core.errors import NotFound
from core.paging import Page, Window, page_of
from tweets import shelves
from tweets.models import Chat, Tweet
from tweets.queries import Card, cards
from tweets.visibility import MAY_SEE, TWEETS, mutes

# From a muted account or an import, a message arrives already read.
DELIVER = f"""
WITH chats AS (
    INSERT INTO tweets_chat AS chat
        (account_id, conversation_id, other_ids, last_tweet_id, unread_from_id)
    SELECT viewer.id, tweet.conversation_id, array_remove(%(people)s::bigint[], viewer.id),
           tweet.id, CASE WHEN viewer.id <> tweet.author_id AND NOT {mutes("tweet.author_id")}
                           AND tweet.source = '' THEN tweet.id END
    FROM unnest(%(people)s::bigint[]) viewer(id), {TWEETS}
    WHERE tweet.id = %(id)s AND {MAY_SEE} ORDER BY viewer.id
    ON CONFLICT (account_id, conversation_id, other_ids) DO UPDATE SET
        last_tweet_id = greatest(chat.last_tweet_id, excluded.last_tweet_id),
        unread_from_id = CASE WHEN chat.account_id <> %(author)s
                              THEN least(chat.unread_from_id, excluded.unread_from_id) END
    RETURNING id
)
INSERT INTO tweets_message (chat_id, tweet_id) SELECT id, %(id)s FROM chats
"""


def deliver(tweet: Tweet) -> None:
    people = db.id_array(sorted({tweet.author_id, *tweet.mentioned_ids}))
    db.execute(DELIVER, {"id": tweet.pk, "author": tweet.author_id, "people": people})


class Summary(NamedTuple):
    chat: Chat
    others: list[Account]
    last: Card


def _summaries(owner: Account, where: str, params: db.Params) -> list[Summary]:
    """Chats, each with the last message that may still be seen. One with none is left out."""
    sql = f"""
        SELECT {db.columns_of(Chat, "chat")}, last.id FROM (SELECT %(owner)s AS id) viewer
        JOIN tweets_chat chat ON chat.account_id = viewer.id, LATERAL (
            SELECT tweet.id FROM tweets_message, {TWEETS}
            WHERE chat_id = chat.id AND tweet.id = tweet_id AND {MAY_SEE}
            ORDER BY tweet_id DESC LIMIT 1
        ) last WHERE {where}"""
    rows = [db.take_model(Chat, row) for row in db.rows(sql, {**params, "owner": owner.pk})]
    for chat, (last_id,) in rows:
        chat.is_unread = chat.unread_from_id is not None and last_id >= chat.unread_from_id
    found = cards(viewer=owner, ids=[last_id for _, (last_id,) in rows])
    people = Account.objects.in_good_standing().in_bulk({i for c, _ in rows for i in c.other_ids})
    return [
        Summary(chat, [people[id] for id in chat.other_ids if id in people] or [owner], found[id])
        for chat, (id,) in rows
        if id in found
    ]


def inbox(*, account: Account, window: Window) -> Page[Summary]:
    where = f"""last_tweet_id > %(low)s AND last_tweet_id < %(high)s
                ORDER BY last_tweet_id {window.order} LIMIT %(limit)s"""
    found = _summaries(
        account, where, {"low": window.low, "high": window.high, "limit": window.limit}
    )
    return page_of(found, window, lambda summary: summary.chat.last_tweet_id)


def get_summary(*, account: Account, id: int) -> Summary:
    for summary in _summaries(account, "chat.id = %(id)s", {"id": id}):
        return summary
    raise NotFound


def holding(tweet_ids: Collection[int]) -> list[Summary]:
    """Everyone's chats that hold any of these tweets."""
    sql = "SELECT DISTINCT chat_id FROM tweets_message WHERE tweet_id = ANY(%(ids)s::bigint[])"
    ids = db.column(sql, {"ids": db.id_array(tweet_ids)})
    return [
        summary
        for chat in Chat.objects.filter(pk__in=ids).select_related("account")
        for summary in _summaries(chat.account, "chat.id = %(id)s", {"id": chat.pk})
    ]


def messages(*, account: Account, chat: Chat, window: Window) -> Page[Card]:
    rows = "SELECT tweet_id, tweet_id FROM tweets_message WHERE chat_id = %(chat)s"
    return shelves.page_of_cards(rows, viewer=account, window=window, chat=chat.pk)


def set_unread(*, account: Account, id: int, is_unread: bool) -> None:
    own = Chat.objects.filter(pk=id, account=account)
    if not own.update(unread_from_id=0 if is_unread else None):
        raise NotFound


@transaction.atomic
def remove(*, account: Account, id: int) -> None:
    """From this account's inbox only. The tweets stay."""
    # Locked, so that no message is filed in it between the deleting of its messages and its own.
    if not (chat := Chat.objects.filter(pk=id, account=account).select_for_update().first()):
        raise NotFound
    chat.delete()
