"""A fitted forest as one plain array, so that serving it needs neither pickle nor scikit-learn."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Forest(NamedTuple):
    """A leaf has -1 for both of its branches."""

    nodes: Array  # by tree and node: the feature, its threshold, the two branches, the chance

    @classmethod
    def of(cls, regressor: Any) -> "Forest":
        """From one of scikit-learn's, fitted to outcomes of 0 and 1."""
        trees = [one.tree_ for one in regressor.estimators_]
        nodes = np.zeros((len(trees), max(tree.node_count for tree in trees), 5))
        for number, tree in enumerate(trees):
            branches = tree.children_left, tree.children_right
            columns = [tree.feature, tree.threshold, *branches, tree.value.ravel()]
            nodes[number, : tree.node_count] = np.column_stack(columns)
        return cls(nodes)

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
    def from_bytes(cls, stored: bytes) -> "Forest":
        return cls(np.load(BytesIO(stored), allow_pickle=False))


def auc(scores: Array, outcomes: Sequence[bool]) -> float:
    """The chance that a true case scores above a false one. A tie counts half."""
    is_true = np.array(outcomes)
    false = np.sort(scores[~is_true])
    below, up_to = (np.searchsorted(false, scores[is_true], side) for side in ("left", "right"))
    return float((below + up_to).mean() / 2 / len(false))
