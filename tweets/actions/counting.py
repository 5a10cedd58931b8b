"""What keeps counts exact: whoever changes one holds the lock on its tweet."""

from collections.abc import Iterable, Sequence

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
    counted = [tweet for tweet in tweets if tweet.is_open]
    add_to_counts("replies_count", [t.reply_to_id for t in counted if t.reply_to_id], change)
    add_to_counts("quotes_count", [t.quote_of_id for t in counted if t.quote_of_id], change)
    add_to_counts("retweets_count", [t.retweet_of_id for t in counted if t.retweet_of_id], change)


UNCOUNT = """
UPDATE accounts_account
SET tweets_count = tweets_count - lost.tweets
FROM (SELECT id FROM accounts_account WHERE id = ANY(%(ids)s::bigint[])
      ORDER BY id FOR NO KEY UPDATE) locked
JOIN (SELECT id, count(*) AS tweets FROM unnest(%(ids)s::bigint[]) id GROUP BY id) lost USING (id)
WHERE accounts_account.id = locked.id
"""


def uncount_tweets(author_ids: Iterable[int]) -> None:
    """Take one from an account's count of tweets for each time that its id is given."""
    db.execute(UNCOUNT, {"ids": db.id_array(author_ids)})
