"""Teaches a model from moderators' decisions. It goes live only if it beats what is live."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db import transaction

from core import db
from core.forest import Array, Forest, auc
from moderation import flagging
from moderation.bots import learner
from moderation.bots.learner import Figures
from moderation.bots.models import BotCheck, BotModel
from moderation.bots.rules import FAINT, SUSPECTED_FROM
from moderation.models import Action, Decision, Report

MOST_LESSONS = 5000
TRAINED_ON = 0.7
FEWEST_TO_TRAIN, FEWEST_HELD_OUT = 10, 5  # of bots, and of people
LEAST_AUC = 0.7
MODELS_KEPT = 8
LOCK = "SELECT pg_advisory_xact_lock(hashtext('bot models'))"


class Lesson(NamedTuple):
    decided_at: datetime
    account_id: int
    is_bot: bool
    figures: Figures
    rules_score: float


class Marks(NamedTuple):
    auc: float
    mistakes: int

    def beats(self, other: "Marks") -> bool:
        return self.auc >= other.auc and self.mistakes < other.mistakes


def _live() -> BotModel | None:
    return BotModel.objects.filter(is_live=True, version=learner.VERSION).first()


def live_model() -> Forest | None:
    return Forest.from_bytes(bytes(row.trees)) if (row := _live()) else None


def retire() -> None:
    """The rules serve alone, until new decisions have taught a better model."""
    BotModel.objects.filter(is_live=True).update(is_live=False)


@transaction.atomic
def train() -> None:
    db.execute(LOCK)
    lessons, live = _lessons(), _live()
    digest = hashlib.sha256(repr([one[1:3] for one in lessons]).encode()).hexdigest()
    if BotModel.objects.filter(lessons=digest, version=learner.VERSION).exists():
        return
    cut = int(TRAINED_ON * len(lessons))
    # The live model must not be tested on what it was taught.
    taught = lessons[:cut]
    later = [one for one in lessons[cut:] if not live or one.decided_at > live.learned_until]
    if _fewest_of_a_kind(taught) < FEWEST_TO_TRAIN or _fewest_of_a_kind(later) < FEWEST_HELD_OUT:
        return

    ordinary = _ordinary(lessons, most=len(taught))
    model = learner.fit(
        [one.figures for one in taught] + ordinary,
        [one.is_bot for one in taught] + [False] * len(ordinary),
    )
    figures = [one.figures for one in later]
    own = _marks(learner.chances(model, figures), later)
    if serving := live_model():
        rival = _marks(learner.chances(serving, figures), later)
    else:
        rival = _marks(np.array([one.rules_score for one in later]), later)
    if is_better := own.auc >= LEAST_AUC and own.beats(rival):
        retire()
    BotModel.objects.create(
        is_live=is_better,
        version=learner.VERSION,
        lessons=digest,
        learned_until=taught[-1].decided_at,
        trained_on=len(taught),
        held_out=len(later),
        auc=own.auc,
        rival_auc=rival.auc,
        mistakes=own.mistakes,
        rival_mistakes=rival.mistakes,
        trees=model.to_bytes() if is_better else b"",
    )
    newest = BotModel.objects.order_by("-pk")[:MODELS_KEPT]
    BotModel.objects.filter(is_live=False).exclude(pk__in=newest).delete()


def _lessons() -> list[Lesson]:
    """One for each account, oldest first."""
    by_account = {one.account_id: one for one in _from_reports()}
    for id, facts, is_bot, decided_at in flagging.account_labels():
        if decided_at and "figures" in facts:
            by_account[id] = Lesson(decided_at, id, is_bot, facts["figures"], facts["rules_score"])
    return sorted(by_account.values(), key=lambda one: one[:2])[-MOST_LESSONS:]


def _from_reports() -> list[Lesson]:
    """Accounts that were limited or suspended for spam, which show what the rules miss."""
    penalties = Decision.objects.filter(
        action__in=[Action.LIMIT, Action.SUSPEND],
        undone_at=None,
        case__in=Report.objects.filter(category=Report.Category.SPAM).values("case"),
    )
    dates = dict(penalties.order_by("-pk").values_list("account", "created_at")[:MOST_LESSONS])
    checks = BotCheck.objects.filter(pk__in=dates).exclude(figures={})
    return [Lesson(dates[one.pk], one.pk, True, one.figures, one.rules_score) for one in checks]


def _ordinary(lessons: Sequence[Lesson], *, most: int) -> list[Figures]:
    """Accounts that the rules passed, taken to be people.

    Moderators see only suspects. From those alone a model would not know how anyone else looks.
    """
    passed = BotCheck.objects.filter(
        rules_score__gte=FAINT / 100,
        rules_score__lt=SUSPECTED_FROM,
        account__suspected_at=None,
        account__suspended_at=None,
    ).exclude(pk__in=[one.account_id for one in lessons])
    return list(passed.order_by("-checked_at", "pk").values_list("figures", flat=True)[:most])


def _fewest_of_a_kind(lessons: Sequence[Lesson]) -> int:
    bots = sum(one.is_bot for one in lessons)
    return min(bots, len(lessons) - bots)


def _marks(scores: Array, lessons: Sequence[Lesson]) -> Marks:
    are_bots = [one.is_bot for one in lessons]
    return Marks(auc(scores, are_bots), int(((scores >= SUSPECTED_FROM) != are_bots).sum()))
