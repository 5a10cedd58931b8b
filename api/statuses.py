"""A tweet as Mastodon's Status: a cached fragment, finished with the counts on its card."""

from collections.abc import Sequence
from typing import Any

import orjson
from django.conf import settings

from accounts.models import Account
from api import shapes
from core import fragments
from tweets import text as tweet_text
from tweets.models import Tweet
from tweets.queries import Card, load

FORMAT = fragments.format_of(__file__, shapes.__file__, tweet_text.__file__)

# A fragment stops inside `account`, its last member. This closes both.
ENDING = (
    b'%b,"followers_count":%d,"following_count":%d,"statuses_count":%d,"last_status_at":%b},'
    b'"replies_count":%d,"reblogs_count":%d,"favourites_count":%d,"shares_count":%d,'
    b'"favourited":%b,"reblogged":%b,"reblog":%b}'
)
BOOLEANS = (b"false", b"true")


def many(cards: Sequence[Card]) -> bytes:
    return b"[" + b",".join(each(cards)) + b"]"


def one(card: Card) -> bytes:
    return each([card])[0]


def each(cards: Sequence[Card]) -> list[bytes]:
    names = {}
    for card in cards:
        names[card.id] = f"{FORMAT}:{card.id}:{card.version}:{card.author.version}"
        if card.is_retweet:
            shown = card.shown()
            names[shown.id] = f"{FORMAT}:{shown.id}:{shown.version}:{shown.author.version}"
    found = fragments.fetch(names, _render)
    return [_finish(card, found) for card in cards]


def _finish(card: Card, found: dict[int, bytes]) -> bytes:
    author = card.author
    return ENDING % (
        found[card.id],
        author.followers,
        author.following,
        author.tweets,
        orjson.dumps(shapes.last_status_date(author.last_tweet_id)),
        card.replies,
        card.retweets,
        card.likes,
        card.shares,
        BOOLEANS[card.liked],
        BOOLEANS[card.retweeted],
        _finish(card.shown(), found) if card.is_retweet else b"null",
    )


def _render(ids: list[int]) -> dict[int, bytes]:
    tweets = load(ids)
    mentioned = Account.objects.in_bulk({id for t in tweets.values() for id in t.mentioned_ids})
    return {id: orjson.dumps(_status(tweet, mentioned))[:-2] for id, tweet in tweets.items()}


def _status(tweet: Tweet, mentioned: dict[int, Account]) -> dict[str, Any]:
    url = settings.SITE_URL + tweet.get_absolute_url()
    entities = tweet.entity_list
    return {
        "id": str(tweet.pk),
        "created_at": shapes.timestamp(tweet.created_at),
        "edited_at": None,
        "in_reply_to_id": str(tweet.reply_to_id) if tweet.reply_to_id else None,
        "in_reply_to_account_id": str(tweet.reply_to_account_id) if tweet.reply_to_id else None,
        "sensitive": False,
        "spoiler_text": "",
        "visibility": tweet.visibility,
        "language": tweet.language or None,
        "uri": url,
        "url": url,
        "content": tweet_text.to_html(tweet.text, entities, absolute=True),
        "muted": False,
        "bookmarked": False,
        "pinned": False,
        "filtered": [],
        "application": None,
        "media_attachments": [],
        "mentions": [_mention(mentioned[id]) for id in tweet.mentioned_ids],
        "tags": [
            {"name": tag, "url": settings.SITE_URL + tweet_text.tag_path(tag)}
            for tag in tweet_text.tags(tweet.text, entities)
        ],
        "emojis": [],
        "card": None,
        "poll": None,
        "account": shapes.profile(tweet.author),
    }


def _mention(account: Account) -> dict[str, str]:
    return {
        "id": str(account.pk),
        "username": account.username,
        "acct": account.handle,
        "url": shapes.account_url(account),
    }
