"""What keeps counts exact: whoever changes one holds the lock on its tweet."""

from django.db.models import F

from accounts.models import Account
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
