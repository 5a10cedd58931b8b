"""Who is notified of what.

Each function is given only ids, and reads what is true now. So it can run twice, late or after
the act was undone, and what was imported, which sends no event, notifies nobody.
"""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from core import db
from core.ids import first_id_at
from notifications import store
from notifications.ids import id_at
from tweets.models import Tweet

KEPT = timedelta(days=90)

LIKES = """
SELECT tweet.author_id, liked.account_id, 'like', liked.id, tweet.id
FROM tweets_like liked JOIN tweets_tweet tweet ON tweet.id = liked.tweet_id
WHERE liked.id = ANY(%(ids)s::bigint[])"""


def likes(ids: Collection[int]) -> None:
    store.add(LIKES, {"ids": db.id_array(ids)})


_ASKERS = "SELECT followee_id, follower_id, '{}', id, NULL::bigint FROM {} WHERE id = ANY({})"


def follows(ids: Collection[int]) -> None:
    sql = _ASKERS.format("follow", "accounts_follow", "%(ids)s::bigint[]")
    store.add(sql, {"ids": db.id_array(ids)})


def requests(ids: Collection[int]) -> None:
    sql = _ASKERS.format("request", "accounts_followrequest", "%(ids)s::bigint[]")
    store.add(sql, {"ids": db.id_array(ids)})


# An edit must not notify for an import, nor again for what was notified and has been pruned.
TWEETS = """
SELECT told.id, tweet.author_id,
       CASE WHEN tweet.visibility = 'direct' THEN 'message' ELSE told.kind END,
       tweet.id, coalesce(tweet.retweet_of_id, tweet.id)
FROM tweets_tweet tweet, LATERAL (
    SELECT unnest(tweet.mentioned_ids), 'mention'
    UNION ALL SELECT tweet.reply_to_account_id, 'reply'
    UNION ALL SELECT author_id, 'quote' FROM tweets_tweet WHERE id = tweet.quote_of_id
    UNION ALL SELECT author_id, 'retweet' FROM tweets_tweet WHERE id = tweet.retweet_of_id
) told(id, kind)
WHERE tweet.id = ANY(%(ids)s::bigint[]) AND tweet.id > %(oldest)s AND tweet.source = ''"""


def tweets(ids: Collection[int]) -> None:
    """Those whom the tweets mention, answer, quote or retweet."""
    store.add(TWEETS, {"ids": db.id_array(ids), "oldest": oldest_kept_id()})


def oldest_kept_id() -> int:
    return first_id_at(timezone.now() - KEPT)


# Most tweets notify nobody, and cost only this.
REACH = """
SELECT id, mentioned_ids <> '{}' OR coalesce(reply_to_id, quote_of_id, retweet_of_id) IS NOT NULL,
       retweet_of_id IS NULL AND visibility <> 'direct'
       AND (reply_to_id IS NULL OR reply_to_account_id = author_id)
       AND (SELECT true FROM accounts_follow WHERE followee_id = author_id AND notify LIMIT 1)
FROM tweets_tweet WHERE id = ANY(%(ids)s::bigint[])
"""


def reach(ids: Collection[int]) -> tuple[list[int], list[int]]:
    """Which of these new tweets name somebody, and which ring a bell."""
    found = db.rows(REACH, {"ids": db.id_array(ids)})
    return [id for id, names, _ in found if names], [id for id, _, rings in found if rings]


BELLS = """
SELECT follower_id FROM accounts_follow
WHERE followee_id = (SELECT author_id FROM tweets_tweet WHERE id = %(id)s AND deleted_at IS NULL)
  AND notify AND follower_id > %(after)s
ORDER BY follower_id LIMIT %(most)s"""

VOTERS = """
(SELECT account_id FROM tweets_vote WHERE poll_id = %(id)s AND account_id > %(after)s
 ORDER BY account_id LIMIT %(most)s)
UNION SELECT author_id FROM tweets_tweet WHERE id = %(id)s AND author_id > %(after)s
ORDER BY 1 LIMIT %(most)s"""

CROWD = """
SELECT unnest(%(ids)s::bigint[]), author_id, %(kind)s::text, id, id
FROM tweets_tweet WHERE id = %(id)s"""


def crowd(people: str, kind: str, *, tweet_id: int, after: int, most: int) -> int | None:
    """Notify the next slice of `BELLS` or `VOTERS`. Returns where to go on, if there are more."""
    ids = db.column(people, {"id": tweet_id, "after": after, "most": most})
    store.add(CROWD, {"ids": db.id_array(ids), "kind": str(kind), "id": tweet_id})
    return ids[-1] if len(ids) == most else None


# It shows the quote, and has the edited tweet as its source.
QUOTERS = """
SELECT quote.author_id, edited.author_id, 'edit', edited.id, quote.id
FROM tweets_tweet quote JOIN tweets_tweet edited ON edited.id = quote.quote_of_id
WHERE quote.id = ANY(%(ids)s::bigint[])"""


def quoters(*, tweet_id: int, after: int, most: int) -> int | None:
    """Tell the next slice of those who quoted a tweet before its last edit, as `crowd` does."""
    edited_at = Tweet.objects.filter(pk=tweet_id).values_list("edited_at", flat=True).first()
    if edited_at is None:
        return None
    quotes = Tweet.objects.filter(quote_of=tweet_id, deleted_at=None).order_by("pk")
    earlier = quotes.filter(pk__gt=after, pk__lt=first_id_at(edited_at))
    ids = list(earlier.values_list("pk", flat=True)[:most])
    if not ids:
        return None
    # It takes the place of the notification of an earlier edit.
    outdated = """n.kind = 'edit' AND n.source_id = %(id)s AND n.id < %(edit)s
                  AND n.tweet_id = ANY(%(ids)s::bigint[])"""
    store.remove(outdated, {"id": tweet_id, "edit": id_at(edited_at), "ids": db.id_array(ids)})
    store.add(QUOTERS, {"ids": db.id_array(ids)})
    return ids[-1] if len(ids) == most else None
