"""Will a tweet's engagements double? A logistic regression on when they came.

Each feature also enters bent at its quartiles, so that plain arrays can hold a curve.
"""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FEWEST_ENGAGEMENTS = 3
CAUTION = 0.1  # scikit-learn's C
# Until a site has taught it: even odds at one engagement in ten minutes. It is a guess.
EVEN_GAP = 600
MEAN_GAP = 1  # its place among the features


def features(delays: Sequence[float]) -> list[float]:
    """`delays` are the seconds from the tweet to each engagement so far, in order."""
    count, last = len(delays), delays[-1]
    gaps = np.log1p(np.diff([0, *delays]))
    since = [last - delays[int((count - 1) * part)] for part in (0, 0.25, 0.5, 0.75, 0.9)]
    return [
        log(count),
        log1p(last / count),
        log1p(delays[0]),
        *map(log1p, since),
        *(seconds / (last + 1) for seconds in since),
        float(gaps.mean()),
        float(gaps.std()),
        float(gaps.min()),
        float(gaps.max()),
        float(gaps[count // 2 :].mean()),
    ]


class Model(NamedTuple):
    knots: Array
    weights: Array
    bias: float

    def chances(self, rows: Array) -> Array:
        return _squash(_bent(rows, self.knots) @ self.weights + self.bias)


def chances(model: Model | None, rows: Array) -> Array:
    """With no model, speed alone decides."""
    return model.chances(rows) if model else _squash(log(EVEN_GAP) - rows[:, MEAN_GAP])


def fit(rows: Array, doubled: Sequence[bool]) -> Model:
    from sklearn.linear_model import (
        LogisticRegression,
    )  # slow to import, and only training needs it

    knots = np.quantile(rows, [0.25, 0.5, 0.75], axis=0)
    bent = _bent(rows, knots)
    mean, scale = bent.mean(axis=0), np.maximum(bent.std(axis=0), 1e-3)
    fitted = LogisticRegression(C=CAUTION, max_iter=500).fit((bent - mean) / scale, doubled)
    weights = fitted.coef_[0] / scale
    return Model(knots, weights, float(fitted.intercept_[0] - weights @ mean))


def auc(scores: Array, doubled: Sequence[bool]) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(doubled, scores))


def _bent(rows: Array, knots: Array) -> Array:
    return np.hstack([rows, *(np.maximum(rows - knot, 0) for knot in knots)])


def _squash(odds: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(odds, -30, 30)))
