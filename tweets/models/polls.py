from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from accounts.models import Account
from tweets.models.tweets import Tweet


class Poll(models.Model):
    """It has its tweet's id. Whoever changes it holds the lock on the tweet."""

    tweet = models.OneToOneField(Tweet, models.CASCADE, primary_key=True, related_name="+")
    options = ArrayField(models.TextField())
    multiple = models.BooleanField(_("takes several choices"))
    hide_totals = models.BooleanField(_("hides its totals until it ends"))
    ends_at = models.DateTimeField()
    is_closed = models.BooleanField(_("its end was announced"), default=False)
    tallies = ArrayField(models.IntegerField())
    voters_count = models.IntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["ends_at"], condition=Q(is_closed=False), name="open_polls")
        ]

    def __str__(self) -> str:
        return f"Poll {self.pk}"


class Vote(models.Model):
    poll = models.ForeignKey(Poll, models.CASCADE, related_name="+", db_index=False)
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    choices = ArrayField(models.SmallIntegerField())
    is_counted = models.BooleanField(default=True, db_default=True)  # see `recounting`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["poll", "account"], name="vote_once")]
