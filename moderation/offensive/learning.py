"""Adjusts the shipped weights to a site's decisions, and tests the result against the live ones.

Moderators see only what was flagged or reported, so their decisions alone would teach that all is
offensive, or that nothing is. Ordinary tweets and the written sentences hold the rest in place.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from moderation.offensive import sentences
from moderation.offensive.features import SIGNS, SIZE
from moderation.offensive.fitting import Examples, fit, joined
from moderation.offensive.model import WINDOW, Model, shipped
from moderation.offensive.scoring import Judge
from moderation.offensive.words import words_of

ONE_TESTED_IN = 3
ANCHOR_WEIGHT = 0.1
NGRAM_LEEWAY = 3.0
SIGN_LEEWAY = 0.5
# By how many standard deviations of a coin's tosses the texts put right must pass those put wrong.
MARGIN = 1.6
MOST_DRIFT = 0.02


class Trial(NamedTuple):
    model: Model
    learned_from: int
    tested_on: int
    mistakes: int
    live_mistakes: int
    objection: str  # why it may not go live, if it may not


def trial(labels: Mapping[str, bool], *, ordinary: Sequence[str], live: Judge) -> Trial:
    decided, tested = _split(labels)
    usual, usual_tested = _split(dict.fromkeys(ordinary, False))
    written = sentences.for_training()
    plain = Examples.of(map(words_of, written), list(written.values()))

    anchors = joined(usual, plain)
    anchors = Examples(anchors.rows, anchors.scores(shipped()), anchors.weights * ANCHOR_WEIGHT)
    leeway = np.where(np.arange(SIZE) < SIGNS, SIGN_LEEWAY, NGRAM_LEEWAY) * (decided.uses() > 0)
    leeway[0] = 0  # the bias
    new = live._replace(model=fit(joined(decided, anchors), leeway=leeway, start=shipped()))

    mistakes, live_mistakes = _mistakes(new, tested), _mistakes(live, tested)
    gains = np.sign(live_mistakes - mistakes)
    first = live._replace(model=shipped())
    objection = ""
    if gains.sum() <= MARGIN * math.sqrt(np.count_nonzero(gains)):
        objection = "It was not clearly better on the decisions kept from it."
    elif _share_wrong(new, usual_tested) > _share_wrong(first, usual_tested) + MOST_DRIFT:
        objection = "It objected to more of the site’s ordinary tweets."
    elif _share_wrong(new, plain) > _share_wrong(first, plain) + MOST_DRIFT:
        objection = "It did worse on plain abuse and on harmless sentences."
    counts = (np.count_nonzero(mistakes), np.count_nonzero(live_mistakes))
    return Trial(new.model, len(decided.targets), len(tested.targets), *map(int, counts), objection)


def _split(labels: Mapping[str, bool]) -> tuple[Examples, Examples]:
    """By the words themselves, so that no version is ever tested on what any has learned from."""
    by_words = {tuple(words_of(text)[: 4 * WINDOW]): label for text, label in labels.items()}
    by_words.pop((), None)
    examples = Examples.of(by_words, list(by_words.values()))
    hashes = np.array([crc32(" ".join(words).encode()) for words in by_words], int)
    is_tested = hashes % ONE_TESTED_IN == 0
    return examples.only(~is_tested), examples.only(is_tested)


def _mistakes(judge: Judge, examples: Examples) -> NDArray[np.int64]:
    """For each text, at how many of the prompt's and the warning's thresholds it is wrong."""
    thresholds = np.array([[judge.levels.prompt], [judge.levels.warn]])
    is_wrong = (examples.scores(judge.model) > thresholds) != (examples.targets == 1)
    return np.asarray(is_wrong.sum(axis=0))


def _share_wrong(judge: Judge, examples: Examples) -> float:
    return np.count_nonzero(_mistakes(judge, examples)) / max(1, len(examples.targets))
