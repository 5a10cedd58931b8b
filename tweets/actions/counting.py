"""What keeps counts exact: whoever changes one holds the lock on its tweet."""

from collections.abc import Collection, Iterable, Sequence

from django.db.models import F

from accounts.models import Account
from core import db
from core.errors import NotFound
from tweets.models import Tweet
from tweets.queries import get_card


def lock_tweet(id: int) -> Tweet:
    tweet = Tweet.objects.select_for_update(no_key=True).filter(pk=id, deleted_at=None).first()
    if tweet is None:
        raise NotFound
    return tweet


def lock_tweets(ids: Iterable[int | None]) -> None:
    sql = """SELECT FROM tweets_tweet WHERE id = ANY(%(ids)s::bigint[])
             ORDER BY id DESC FOR NO KEY UPDATE"""
    db.execute(sql, {"ids": db.id_array({id for id in ids if id})})


def lock_original(id: int) -> Tweet:
    """The tweet with this id or, for a retweet, its original."""
    retweeted_id = Tweet.objects.filter(pk=id).values_list("retweet_of_id", flat=True).first()
    return lock_tweet(retweeted_id or id)


def lock_visible(*, viewer: Account, id: int) -> Tweet:
    """The same, for a viewer who may see it."""
    return lock_tweet(get_card(viewer=viewer, id=id).shown_id)


def add_to_count(tweet_id: int, count: str, change: int) -> None:
    Tweet.objects.filter(pk=tweet_id).update(**{count: F(count) + change})


def add_to_counts(count: str, tweet_ids: Iterable[int], change: int) -> None:
    """Change a tweet's count for each time that its id is given."""
    db.execute(
        f"""
        UPDATE tweets_tweet SET {count} = {count} + gained.times * %(change)s
        FROM (SELECT id, count(*) AS times FROM unnest(%(ids)s::bigint[]) id GROUP BY id) gained
        WHERE tweets_tweet.id = ANY(%(ids)s::bigint[]) AND tweets_tweet.id = gained.id
        """,
        {"ids": db.id_array(tweet_ids), "change": change},
    )


def count_responses(tweets: Sequence[Tweet], change: int) -> None:
    """Count these, or with -1 uncount them, on the tweets that they answer, quote and retweet."""
    counted = [tweet for tweet in tweets if tweet.is_open and tweet.counts_as_response]
    add_to_counts("replies_count", [t.reply_to_id for t in counted if t.reply_to_id], change)
    add_to_counts("quotes_count", [t.quote_of_id for t in counted if t.quote_of_id], change)
    add_to_counts("retweets_count", [t.retweet_of_id for t in counted if t.retweet_of_id], change)


ADD_TO_AUTHORS = """
UPDATE accounts_account
SET tweets_count = tweets_count + gained.tweets
FROM (SELECT id FROM accounts_account WHERE id = ANY(%(ids)s::bigint[])
      ORDER BY id FOR NO KEY UPDATE) locked
JOIN (SELECT id, sum(change) AS tweets
      FROM unnest(%(ids)s::bigint[], %(changes)s::int[]) given(id, change) GROUP BY id
) gained USING (id)
WHERE accounts_account.id = locked.id
"""


def uncount_tweets(author_ids: Iterable[int]) -> None:
    """Take one from an account's count of tweets for each time that its id is given."""
    _add_to_authors([(id, -1) for id in author_ids])


def _add_to_authors(changes: Sequence[tuple[int, int]]) -> None:
    ids, amounts = (db.id_array(change[n] for change in changes) for n in (0, 1))
    db.execute(ADD_TO_AUTHORS, {"ids": ids, "changes": amounts})


# A suspended author's own count stays as it was, for the moderators who read it.
FLIP_FOR_AUTHORS = """
UPDATE tweets_tweet tweet SET counts_for_author = NOT counts_for_author
WHERE id = ANY(%(ids)s::bigint[]) AND deleted_at IS NULL AND visibility <> 'direct'
  AND counts_for_author <> (restriction = '' AND (
      SELECT original.restriction = '' AND author.suspended_at IS NULL
      FROM tweets_tweet original JOIN accounts_account author ON author.id = original.author_id
      WHERE original.id = tweet.retweet_of_id) IS NOT false)
RETURNING author_id, CASE WHEN counts_for_author THEN 1 ELSE -1 END
"""


def recount_authors(ids: Collection[int]) -> None:
    """An account's count leaves out what is held or hidden, and retweets of what is out of sight.

    The caller holds the lock of each tweet, or for a retweet that of its original.
    """
    if changes := db.rows(FLIP_FOR_AUTHORS, {"ids": db.id_array(ids)}):
        _add_to_authors(changes)
