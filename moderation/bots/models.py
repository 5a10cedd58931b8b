from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from accounts.models import Account


class BotCheck(models.Model):
    """What the latest scan made of an account."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="+")
    activity = models.TextField(default="")  # changes when there is something new to look at
    checked_at = models.DateTimeField(db_default=Now())
    score = models.FloatField(default=0)
    rules_score = models.FloatField(default=0)
    reasons = ArrayField(models.TextField(), default=list)
    figures = models.JSONField(default=dict)
    excused = ArrayField(models.TextField(), default=list)  # behaviours that were dismissed

    class Meta:
        verbose_name = _("bot score")
        indexes = [models.Index(fields=["-score", "-account"], name="likeliest_bots")]

    def __str__(self) -> str:
        return str(self.account)


class Unfollow(models.Model):
    """A follow that its maker undid within a week. Whom it followed is not kept."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="+", db_index=False)
    made_at = models.DateTimeField()  # the follow

    class Meta:
        # So the follows of one import, which share their time, count as one.
        constraints = [models.UniqueConstraint(fields=["account", "made_at"], name="undone_once")]


class BotModel(models.Model):
    """A forest that was trained on moderators' decisions, and how it did on later ones."""

    created_at = models.DateTimeField(_("trained"), db_default=Now())
    is_live = models.BooleanField(_("live"))
    version = models.SmallIntegerField()  # the learner's
    lessons = models.CharField(max_length=64)  # a digest of the decisions that there were
    learned_until = models.DateTimeField()
    trained_on = models.IntegerField(_("decisions trained on"))
    held_out = models.IntegerField(_("decisions held out"))
    auc = models.FloatField()
    rival_auc = models.FloatField()  # the rival is what was live: a model, or the rules
    mistakes = models.IntegerField(_("its mistakes"))
    rival_mistakes = models.IntegerField(_("mistakes of what was live"))
    trees = models.BinaryField()  # empty if it never went live

    class Meta:
        verbose_name = _("bot model")
        constraints = [
            models.UniqueConstraint(
                fields=["is_live"], condition=Q(is_live=True), name="one_live_bot_model"
            )
        ]

    def __str__(self) -> str:
        return f"Bot model {self.pk}"
