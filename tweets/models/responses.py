"""What accounts do with tweets."""

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from accounts.models import Account
from tweets.models.tweets import Tweet


class Like(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+", db_index=False)
    is_counted = models.BooleanField(default=True, db_default=True)  # see `recounting`
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "tweet"], name="like_once")]
        indexes = [
            models.Index(fields=["tweet", "id"], name="likes_of_tweet"),
            models.Index(fields=["account", "id"], name="likes_by"),
        ]


class Activity(models.Model):
    """Who did what to whose tweet, and when. Undoing the act takes its row away."""

    class Kind(models.TextChoices):
        LIKE = "like"
        RETWEET = "retweet"
        REPLY = "reply"
        SHARE = "share"

    actor = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+", db_index=False)
    owner = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    response_id = models.BigIntegerField(db_default=0)  # the reply or retweet, if it is one
    is_counted = models.BooleanField(default=True, db_default=True)  # kept only for a share
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        verbose_name_plural = _("activities")
        constraints = [
            models.UniqueConstraint(
                fields=["actor", "tweet", "kind", "response_id"], name="activity_once"
            )
        ]
        indexes = [
            models.Index(fields=["actor", "created_at"], name="activity_by"),
            models.Index(fields=["tweet", "created_at"], name="activity_on"),
            models.Index(
                fields=["owner", "created_at"], include=["actor"], name="activity_towards"
            ),
        ]


class Bookmark(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "tweet"], name="bookmark_once")]
        indexes = [models.Index(fields=["account", "id"], name="bookmarks_by")]


class ConversationMute(models.Model):
    """No notification comes from this thread."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    conversation_id = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["account", "conversation_id"], name="mute_thread_once")
        ]
