from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from accounts.models import Account


class Dismissal(models.Model):
    """`account` is never again offered `target`."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    target = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "target"], name="dismiss_once")]


# A periodic task rewrites each of the next two tables whole. They have no foreign key to check
# row by row, since an account is never deleted.


class Standing(models.Model):
    """An account's place in the whole graph. One with no follows either way has no row."""

    account = models.OneToOneField(
        Account, models.DO_NOTHING, primary_key=True, related_name="+", db_constraint=False
    )
    pagerank = models.FloatField(_("PageRank"), help_text=_("The average account has 1."))
    audience = models.FloatField(
        help_text=_("Its followers, each counted as far as it is trusted.")
    )
    notable_rank = models.IntegerField(null=True, help_text=_("1 for the most notable account."))

    class Meta:
        verbose_name_plural = _("notable accounts")  # which are all that the admin lists
        indexes = [
            models.Index(fields=["notable_rank"], condition=~Q(notable_rank=None), name="notable")
        ]

    def __str__(self) -> str:
        return str(self.account)


class TextMatches(models.Model):
    """The accounts whose public words are most like this one's, the closest first."""

    account = models.OneToOneField(
        Account, models.DO_NOTHING, primary_key=True, related_name="+", db_constraint=False
    )
    other_ids = ArrayField(models.BigIntegerField())
    similarities = ArrayField(models.FloatField())
