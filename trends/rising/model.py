"""Will a tweet's engagements double? Extremely randomized trees judge by when they came."""

from collections.abc import Sequence
from io import BytesIO
from math import cos, log, log1p, pi, sin
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FEWEST_ENGAGEMENTS = 3
TREES, MOST_LEAVES, SMALLEST_LEAF = 150, 128, 8
# Until a site has taught it: even odds at one engagement in ten minutes. It is a guess.
EVEN_GAP = 600
MEAN_GAP = 1  # its place among the features


def features(posted_at: float, delays: Sequence[float]) -> list[float]:
    """`delays` are the seconds from the tweet to each engagement so far, in order."""
    count, last = len(delays), delays[-1]
    gaps = np.log1p(np.diff([0, *delays]))
    since = [last - delays[int((count - 1) * part)] for part in (0, 0.25, 0.5, 0.75, 0.9)]
    hour = 2 * pi * (posted_at % 86400) / 86400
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
        sin(hour),
        cos(hour),
    ]


class Model(NamedTuple):
    """The trees as one plain array. A leaf has -1 for both of its branches."""

    nodes: Array  # by tree and node: the feature, its threshold, the two branches, the chance

    def chances(self, rows: Array) -> Array:
        trees, which = np.arange(len(self.nodes)), np.arange(len(rows))[:, None]
        places = np.zeros((len(rows), len(trees)), int)
        while True:
            feature, threshold, low, high, chance = np.moveaxis(self.nodes[trees, places], -1, 0)
            if (low < 0).all():
                return np.asarray(chance.mean(axis=1))
            onward = np.where(rows[which, feature.astype(int)] <= threshold, low, high)
            places = np.where(low < 0, places, onward).astype(int)

    def to_bytes(self) -> bytes:
        np.save(file := BytesIO(), self.nodes, allow_pickle=False)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Model":
        return cls(np.load(BytesIO(stored), allow_pickle=False))


def chances(model: Model | None, rows: Array) -> Array:
    """With no model, speed alone decides."""
    return model.chances(rows) if model else EVEN_GAP / (EVEN_GAP + np.expm1(rows[:, MEAN_GAP]))


def fit(rows: Array, doubled: Sequence[bool]) -> Model:
    from sklearn.ensemble import ExtraTreesRegressor  # slow to import, and only for training

    forest = ExtraTreesRegressor(
        TREES,
        max_leaf_nodes=MOST_LEAVES,
        min_samples_leaf=SMALLEST_LEAF,
        max_features=0.4,
        random_state=0,
    ).fit(rows, np.array(doubled, float))
    trees = [one.tree_ for one in forest.estimators_]
    nodes = np.zeros((TREES, max(tree.node_count for tree in trees), 5))
    for number, tree in enumerate(trees):
        branches = tree.children_left, tree.children_right
        columns = [tree.feature, tree.threshold, *branches, tree.value.ravel()]
        nodes[number, : tree.node_count] = np.column_stack(columns)
    return Model(nodes)


def auc(scores: Array, doubled: Sequence[bool]) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(doubled, scores))
