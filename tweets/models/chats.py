from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models import Account
from tweets.models.tweets import Tweet


class Chat(models.Model):
    """A row of one account's inbox: the direct tweets of one thread among the same people."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    conversation_id = models.BigIntegerField()
    other_ids = ArrayField(models.BigIntegerField())  # rising
    last_tweet_id = models.BigIntegerField()
    # Messages from this id on are unread. Not a flag, since they may be deleted or hidden.
    unread_from_id = models.BigIntegerField(null=True)

    is_unread = False  # `tweets.chats` sets it, from the messages that may still be seen

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["account", "conversation_id", "other_ids"], name="chat_once"
            )
        ]
        indexes = [models.Index(fields=["account", "last_tweet_id"], name="inbox")]


class Message(models.Model):
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="+", db_index=False)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "tweet"], name="message_once")]
