"""Publishes a tweet that was held as it was posted, and so was never out.

Every timeline, cursor and reading position goes by id, in apps too. Under its first id the tweet
would lie below all that came while it waited. So it is posted anew and takes over all that points
at it. The first id becomes a tombstone, and `queries.get_card` leads from that to the new one.
"""

from django.db.models import F, ManyToOneRel

from accounts.muted_words.models import MutedTweet
from links.models import ShortLink
from tweets import hooks
from tweets.actions import posting
from tweets.models import Hold, Poll, PostKey, Tweet


def was_never_out(tweet: Tweet) -> bool:
    return Hold.objects.filter(pk=tweet.pk, released_as=None).exists()


def publish(held: Tweet) -> Tweet:
    """Call it in a transaction that holds the locks on the tweet and on what it responds to."""
    tweet = posting.post_anew(held.pk)
    Hold.objects.filter(pk=held.pk).update(released_as=tweet.pk)
    # Its poll runs for as long as its author chose.
    waited = tweet.created_at - held.created_at
    Poll.objects.filter(pk=held.pk).update(ends_at=F("ends_at") + waited, is_closed=False)
    Tweet.objects.filter(reply_to=held).update(version=F("version") + 1)

    for relation in Tweet._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            key = relation.field
            key.model._base_manager.filter(**{key.name: held}).update(**{key.name: tweet})
    for model in (MutedTweet, PostKey, ShortLink):  # which have no foreign key
        model.objects.filter(tweet_id=held.pk).update(tweet_id=tweet.pk)
    hooks.changed([Tweet.objects.get(pk=held.pk), tweet])
    return tweet
