"""Writing and deleting tweets, replies and retweets.

Locks are taken in one order, so that actions cannot wait for each other: a tweet, then the tweet
that it answers, then accounts by id. A retweet is guarded by the lock on its original.
"""

from django.conf import settings
from django.db import transaction
from django.db.models import BigIntegerField, F, QuerySet, Value
from django.db.models.functions import Greatest, Now

from accounts.models import Account, Visibility
from core import db, ratelimits, typed_text
from core.errors import Forbidden, NotFound, Refused
from core.events import emit
from core.ids import next_id
from core.models import Lane
from tweets import text as tweet_text
from tweets.actions.counting import add_to_count, lock_original, lock_tweet, lock_visible
from tweets.models import Activity, Like, Tagging, Tweet

POSTED = "tweet.posted"
DELETED = "tweet.deleted"


def post(
    *,
    author: Account,
    text: str,
    visibility: str | None = None,
    reply_to_id: int | None = None,
    language: str | None = None,
) -> Tweet:
    if visibility and visibility not in Visibility.values:
        raise Refused(f"Choose one of {', '.join(Visibility.values)}.", field="visibility")
    text = typed_text.clean(text, field="text")
    length, entities = tweet_text.measure(text)
    if not text:
        raise Refused("A tweet cannot be blank.", field="text")
    if length > settings.TWEET_LENGTH:
        limit = f"A tweet can be at most {settings.TWEET_LENGTH} characters"
        raise Refused(f"{limit}, and this one has {length}.", field="text")
    ids = tweet_text.ids_by_name(tweet_text.mentioned_names(text, entities))
    entities = tweet_text.resolve_mentions(text, entities, ids)
    tweet = Tweet(
        author=author,
        text=text,
        entities=entities,
        mentioned_ids=tweet_text.mentioned_ids(entities),
        visibility=visibility or author.default_visibility,
        language=language or author.default_language,
    )
    ratelimits.TWEETS.spend(author.pk)
    with transaction.atomic():
        if reply_to_id is None:
            _publish(tweet)
        else:
            _publish_reply(tweet, reply_to_id, visibility_chosen=bool(visibility))
        tags = tweet_text.tags(text, entities)
        Tagging.objects.bulk_create(Tagging(tag=tag, tweet=tweet) for tag in tags)
    return tweet


def reply_visibility(*, author: Account, parent: Tweet) -> str:
    """Unless its author says otherwise, a reply is no more public than what it answers."""
    return max(author.default_visibility, parent.visibility, key=Visibility.values.index)


def _publish_reply(reply: Tweet, parent_id: int, *, visibility_chosen: bool) -> None:
    try:
        parent = lock_visible(viewer=reply.author, id=parent_id)
    except NotFound:
        raise NotFound("The tweet that this answers is not there.", field="reply_to") from None
    if not visibility_chosen:
        reply.visibility = reply_visibility(author=reply.author, parent=parent)
    reply.reply_to, reply.reply_to_account_id = parent, parent.author_id
    reply.conversation_id = parent.conversation_id
    _publish(reply)
    _record(reply, Activity.Kind.REPLY, parent)
    _count_response(reply, 1)


@transaction.atomic
def retweet(*, account: Account, id: int, visibility: str = Visibility.PUBLIC) -> Tweet:
    """Retweet, or return the retweet that the account has already made."""
    original = lock_visible(viewer=account, id=id)
    if not original.is_open:
        raise Forbidden("Only public and unlisted tweets can be retweeted.")
    if existing := _retweets_of(original).filter(author=account).first():
        return existing
    ratelimits.TWEETS.spend(account.pk)
    tweet = Tweet(author=account, retweet_of=original, visibility=visibility)
    _publish(tweet)
    _record(tweet, Activity.Kind.RETWEET, original)
    _count_response(tweet, 1)
    return tweet


def _publish(tweet: Tweet) -> None:
    tweet.pk = next_id()  # as late as can be, so that id order is nearly commit order
    tweet.conversation_id = tweet.conversation_id or tweet.pk
    tweet.save(force_insert=True)
    if tweet.visibility != Visibility.DIRECT:
        Account.objects.filter(pk=tweet.author_id).update(
            tweets_count=F("tweets_count") + 1,
            last_tweet_id=Greatest("last_tweet_id", Value(tweet.pk, BigIntegerField())),
        )
    emit(
        POSTED,
        lane=Lane.RESPONSES if tweet.reply_to_id or tweet.retweet_of_id else Lane.TWEETS,
        actor_id=tweet.author_id,
        subject_id=tweet.pk,
        payload={"visibility": tweet.visibility},
    )


def _record(response: Tweet, kind: Activity.Kind, tweet: Tweet) -> None:
    Activity.objects.create(
        actor_id=response.author_id,
        kind=kind,
        tweet=tweet,
        owner_id=tweet.author_id,
        response_id=response.pk,
    )


def _count_response(tweet: Tweet, change: int) -> None:
    """Counts are the same for everyone, so they hold only what everyone may see."""
    if tweet.is_open and tweet.reply_to_id:
        add_to_count(tweet.reply_to_id, "replies_count", change)
    elif tweet.is_open and tweet.retweet_of_id:
        add_to_count(tweet.retweet_of_id, "retweets_count", change)


def _retweets_of(original: Tweet) -> QuerySet[Tweet]:
    return Tweet.objects.filter(retweet_of=original, deleted_at=None)


@transaction.atomic
def undo_retweet(*, account: Account, id: int) -> int:
    """Returns the original's id. It works even if the account can no longer see that."""
    original = lock_original(id)
    if mine := _retweets_of(original).filter(author=account).first():
        _count_response(mine, -1)
        _bury(mine)
    return original.pk


@transaction.atomic
def delete(*, account: Account, id: int) -> None:
    """Delete one of the account's own tweets. Its retweets go with it, and its replies stay."""
    own = Tweet.objects.filter(pk=id, author=account, deleted_at=None).first()
    if own is None:
        raise NotFound
    if own.retweet_of_id:
        undo_retweet(account=account, id=own.retweet_of_id)
        return
    tweet = lock_tweet(id)
    _count_response(tweet, -1)
    for about_it in (Like, Tagging, Activity):
        about_it.objects.filter(tweet=tweet).delete()
    _bury(tweet)


UNCOUNT = """
UPDATE accounts_account
SET tweets_count = tweets_count - lost.tweets
FROM (SELECT id FROM accounts_account WHERE id = ANY(%(ids)s::bigint[])
      ORDER BY id FOR NO KEY UPDATE) locked
JOIN (SELECT id, count(*) AS tweets FROM unnest(%(ids)s::bigint[]) id GROUP BY id) lost USING (id)
WHERE accounts_account.id = locked.id
"""


def _bury(tweet: Tweet) -> None:
    """Turn a tweet and its retweets into tombstones."""
    retweeter_ids = list(_retweets_of(tweet).values_list("author_id", flat=True))
    Tweet.objects.filter(pk=tweet.pk).update(
        deleted_at=Now(), text="", entities=[], likes_count=0, retweets_count=0, shares_count=0
    )
    _retweets_of(tweet).update(deleted_at=Now())
    if answered_id := tweet.reply_to_id or tweet.retweet_of_id:
        Activity.objects.filter(
            actor_id=tweet.author_id, tweet_id=answered_id, response_id=tweet.pk
        ).delete()
    counted_ids = [] if tweet.visibility == Visibility.DIRECT else [tweet.author_id]
    db.execute(UNCOUNT, {"ids": db.id_array(counted_ids + retweeter_ids)})
    emit(DELETED, actor_id=tweet.author_id, subject_id=tweet.pk)


@transaction.atomic
def restrict(*, id: int, restriction: str) -> None:
    """Hold or hide a tweet, or release it with an empty restriction."""
    lock_original(id)
    tweet = lock_tweet(id)
    _count_response(tweet, -1)
    tweet.restriction = restriction
    Tweet.objects.filter(pk=id).update(restriction=restriction, version=F("version") + 1)
    _count_response(tweet, 1)
