"""The inbox as apps know it: each thread of a chat (`tweets.chats`) is a conversation."""

from collections.abc import Collection
from typing import NamedTuple

from accounts.models import Account
from core import db
from core.errors import NotFound
from core.paging import Page, Window, page_of
from tweets import chats
from tweets.models import Chat
from tweets.queries import Card, cards


class Conversation(NamedTuple):
    row: Chat
    others: list[Account]  # never empty, which apps cannot show
    last: Card

    @property
    def is_unread(self) -> bool:
        return self.row.unread_from_id is not None and self.last.id >= self.row.unread_from_id


def _conversations(owner: Account, where: str, params: db.Params) -> list[Conversation]:
    """Each with the last message that may still be seen. One with none is left out."""
    sql = f"""SELECT {db.columns_of(Chat, "chat")}, last.id FROM (SELECT %(owner)s AS id) viewer
              JOIN tweets_chat chat ON chat.account_id = viewer.id,
              LATERAL ({chats.LAST_SEEN}) last WHERE {where}"""
    rows = [db.take_model(Chat, row) for row in db.rows(sql, {**params, "owner": owner.pk})]
    found = cards(viewer=owner, ids=[last_id for _, (last_id,) in rows])
    members = chats.members({id for row, _ in rows for id in row.other_ids})
    return [
        Conversation(row, [members[id] for id in row.other_ids] or [owner], found[last_id])
        for row, (last_id,) in rows
        if last_id in found
    ]


def inbox(*, account: Account, window: Window) -> Page[Conversation]:
    where = f"""last_tweet_id > %(low)s AND last_tweet_id < %(high)s
                ORDER BY last_tweet_id {window.order} LIMIT %(limit)s"""
    params = {"low": window.low, "high": window.high, "limit": window.limit}
    found = _conversations(account, where, params)
    return page_of(found, window, lambda conversation: conversation.row.last_tweet_id)


def get_conversation(*, account: Account, id: int) -> Conversation:
    for conversation in _conversations(account, "chat.id = %(id)s", {"id": id}):
        return conversation
    raise NotFound


def holding(tweet_ids: Collection[int]) -> list[Conversation]:
    """Everyone's conversations that hold any of these tweets."""
    sql = "SELECT DISTINCT chat_id FROM tweets_message WHERE tweet_id = ANY(%(ids)s::bigint[])"
    ids = db.column(sql, {"ids": db.id_array(tweet_ids)})
    return [
        conversation
        for row in Chat.objects.filter(pk__in=ids).select_related("account")
        for conversation in _conversations(row.account, "chat.id = %(id)s", {"id": row.pk})
    ]


def set_unread(*, account: Account, id: int, is_unread: bool) -> Conversation:
    """Marking it unread brings back its last message alone, or all would be mailed as missed."""
    conversation = get_conversation(account=account, id=id)
    if conversation.is_unread != is_unread:
        conversation.row.unread_from_id = conversation.last.id if is_unread else None
        Chat.objects.filter(pk=id).update(unread_from_id=conversation.row.unread_from_id)
        chats.announce(account.pk)
    return conversation


def remove(*, account: Account, id: int) -> None:
    own = Chat.objects.filter(pk=id, account=account)
    if not own.exists():
        raise NotFound
    chats.remove(own)
