from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from accounts.models import Account

SHORTEST_PAUSE = timedelta(minutes=15)


class Feed(models.Model):
    """An RSS or Atom feed. To follow it is to follow its account."""

    account = models.OneToOneField(Account, models.PROTECT, primary_key=True, related_name="+")
    url = models.TextField()  # where it is now
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    pause = models.DurationField(default=SHORTEST_PAUSE)
    due_at = models.DateTimeField(_("next check"), null=True, db_default=Now(), db_index=True)
    checked_at = models.DateTimeField(null=True)
    read_at = models.DateTimeField(_("last read"), null=True)
    error = models.TextField(blank=True)
    failures = models.IntegerField(_("failures in a row"), default=0)

    class Meta:
        indexes = [models.Index(fields=["account"], condition=~Q(error=""), name="failing_feeds")]

    def __str__(self) -> str:
        return self.url


class Address(models.Model):
    """A URL that a feed has or had, so that each leads to one account."""

    url = models.TextField(unique=True)  # in ASCII, which keeps it within an index entry
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="+")


class SeenItem(models.Model):
    """An item that was posted or passed over, and so never comes again."""

    feed = models.ForeignKey(Feed, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "digest"], name="item_once")]
