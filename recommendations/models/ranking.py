from typing import TYPE_CHECKING

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from accounts.models import Account
from core.ids import NextId
from recommendations.ranking.edgerank import Weights

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def _weight(name: str, help_text: "StrOrPromise" = "") -> "models.FloatField[float, float]":
    bounds = [MinValueValidator(0.001), MaxValueValidator(1000)]
    default = Weights._field_defaults[name]
    return models.FloatField(default=default, validators=bounds, help_text=help_text)


class EdgeWeights(models.Model):
    """The admin's weights for EdgeRank. There is one row at most."""

    id = models.SmallIntegerField(primary_key=True, default=1, editable=False)
    version = models.BigIntegerField(db_default=NextId(), editable=False)
    text = _weight("text")
    photo = _weight("photo")
    video = _weight("video")
    mention = _weight("mention", _("Multiplies the weight of a tweet that mentions the reader."))
    like = _weight("like")
    retweet = _weight("retweet")
    reply = _weight("reply")
    share = _weight("share")

    class Meta:
        verbose_name = verbose_name_plural = _("EdgeRank weights")
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_set_of_weights")]

    def __str__(self) -> str:
        return str(self._meta.verbose_name)


class Ranker(models.Model):
    """One version of the learned ranker, with NDCG@10 on the showings held back from it."""

    class State(models.TextChoices):
        LIVE = "live", _("Live")
        RETIRED = "retired", _("Was live")
        LOST = "lost", _("Did not win")
        ROLLED_BACK = "rolled_back", _("Rolled back")

    # Not a counter, so that a process's copy of the network is never taken for another's.
    id = models.BigIntegerField(primary_key=True, db_default=NextId())
    state = models.CharField(max_length=12, choices=State)
    arrays = models.BinaryField()  # NumPy's .npz, without pickles
    features_version = models.SmallIntegerField()
    learned_until = models.BigIntegerField()
    showings = models.IntegerField(_("showings learned from"))
    score = models.FloatField()
    edgerank_score = models.FloatField()
    live_score = models.FloatField(null=True)

    class Meta:
        verbose_name = _("ranker version")
        constraints = [
            models.UniqueConstraint(fields=["state"], condition=Q(state="live"), name="one_is_live")
        ]

    def __str__(self) -> str:
        return f"Ranker {self.pk}"


class Reader(models.Model):
    """An account's choices about Home. Without a row, the defaults hold."""

    class Tab(models.TextChoices):
        TOP = "top"
        LATEST = "latest"

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="+")
    tab = models.CharField(max_length=6, choices=Tab, db_default=Tab.TOP.value)
    shows_liked = models.BooleanField(db_default=True)
    version = models.BigIntegerField(db_default=0)  # changes with any choice that bears on ranking
    opened_top_at = models.DateTimeField(null=True, db_index=True)  # to within a few minutes


class Preference(models.Model):
    """More or less from an account."""

    reader = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    steps = models.SmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "account"], name="one_preference")]


class Visit(models.Model):
    """A look at an account's profile, or a click on a link of theirs. Each counts once a day."""

    class Kind(models.TextChoices):
        PROFILE = "visit"
        LINK = "click"

    reader = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=5, choices=Kind)
    day = models.DateField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reader", "day", "account", "kind"], name="visit_once")
        ]


class Impression(models.Model):
    """A reader has seen a tweet. If Top showed it, this is also an example to learn from."""

    reader = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    tweet_id = models.BigIntegerField()
    created_at = models.DateTimeField(db_default=Now())
    # The stamp of the feed that showed it, and what that feed knew of it.
    stamp = models.BigIntegerField(null=True)
    edgerank = models.FloatField(null=True)
    features = models.BinaryField(null=True)  # 16-bit floats
    features_version = models.SmallIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "tweet_id"], name="seen_once")]
        indexes = [
            models.Index(fields=["reader", "id"], name="seen_by"),
            models.Index(fields=["stamp"], condition=~Q(stamp=None), name="examples"),
        ]
