"""AUC of the bot learner within each file of labelled accounts, and from one file to another."""

import re
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from core.errors import Refused
from core.forest import Array, auc
from moderation.bots import learner, rules
from moderation.bots.conduct import Profile
from ops.evaluation.files import label_in, parsed_rows
from transfer.report import BadRow

FOLDS = 5
LARGEST_FIGURE = 1e12
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Labelled(NamedTuple):
    name: str
    figures: list[dict[str, float]]
    are_bots: list[bool]


def add_arguments(parser: ArgumentParser) -> None:
    columns = f"columns `bot` (0 or 1) and any of {', '.join(Profile._fields)}"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=columns)
    parser.add_argument("--seed", type=int, default=0, help="deals the accounts into folds")


def run(options: dict[str, Any]) -> Iterator[str]:
    sets = [_read(path) for path in options["files"]]
    for one in sets:
        yield f"{one.name}: {len(one.figures):,} accounts, {sum(one.are_bots):,} of them bots. AUC:"
        name, alone = _best_alone(one)
        yield f"  the rules' traits of a profile: {auc(_by_traits(one), one.are_bots):.3f}"
        yield f"  the best single figure ({name}): {alone:.3f}"
        yield f"  learned, {FOLDS}-fold: {_cross_validated(one, options['seed']):.3f}"
    if len(sets) < 2:
        yield "Give a second file to see how well a model carries over from one to the other."
        return
    yield "Transfer, which is why a site learns from its own moderators. AUC:"
    models = [learner.fit(one.figures, one.are_bots) for one in sets]
    for (model, taught), (_, other) in permutations(zip(models, sets, strict=True), 2):
        score = auc(learner.chances(model, other.figures), other.are_bots)
        yield f"  trained on {taught.name}, tested on {other.name}: {score:.3f}"


def _read(path: Path) -> Labelled:
    rows = list(parsed_rows(path, _parse, required=["bot"]))
    are_bots = [is_bot for _, is_bot in rows]
    if min(are_bots.count(True), are_bots.count(False)) < FOLDS:
        raise Refused(f"{path} must hold at least {FOLDS} bots and {FOLDS} people.")
    if not any(any(figures.values()) for figures, _ in rows):
        raise Refused(f"{path} has no figures in the columns {', '.join(Profile._fields)}.")
    return Labelled(path.name, [figures for figures, _ in rows], are_bots)


def _parse(values: dict[str, str]) -> tuple[dict[str, float], bool]:
    is_bot = label_in(values, "bot")
    figures = {}
    for name in Profile._fields:
        written = values.get(name, "").strip()
        if name != "age_days" and _THOUSANDS.fullmatch(written):  # the others are counts
            raise BadRow(f"{name} is {written}. Write it with no separator of thousands")
        try:
            figures[name] = float(written or 0)
        except ValueError as error:
            raise BadRow(f"{name} is not a number") from error
        if not 0 <= figures[name] <= LARGEST_FIGURE:
            raise BadRow(f"{name} must be from 0 to {LARGEST_FIGURE:,.0f}")
    return figures, is_bot


def _by_traits(one: Labelled) -> Array:
    return np.array([rules.score(list(rules.traits(Profile(**row)))) for row in one.figures])


def _best_alone(one: Labelled) -> tuple[str, float]:
    scores = {}
    for name in Profile._fields:
        score = auc(np.array([row[name] for row in one.figures]), one.are_bots)
        scores[name] = max(score, 1 - score)
    return max(scores.items(), key=lambda pair: pair[1])


def _cross_validated(one: Labelled, seed: int) -> float:
    shuffled = np.random.default_rng(abs(seed)).permutation(len(one.figures)).tolist()
    dealt = sorted(shuffled, key=one.are_bots.__getitem__)  # each fold gets its share of bots
    scores = []
    for fold in range(FOLDS):
        held = dealt[fold::FOLDS]
        rest = sorted(set(dealt) - set(held))
        model = learner.fit([one.figures[n] for n in rest], [one.are_bots[n] for n in rest])
        chances = learner.chances(model, [one.figures[n] for n in held])
        scores.append(auc(chances, [one.are_bots[n] for n in held]))
    return float(np.mean(scores))
