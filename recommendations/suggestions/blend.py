"""One score from all the signals.

A small network turns the graph's signals into the chance p that a follow is wanted. No public
graph comes with its likes and texts, so those two, each from 0 to 1, have weights set by hand:

    score = p · (1 + 2 · engagement + text) + 0.2 · engagement + 0.1 · text

They lift an account that the graph offers, and bring in one that it knows nothing about.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from recommendations.suggestions.graph import Scores

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class Network:
    inputs: list[str]  # the signals' names
    layers: list[Scores]  # each a matrix of weights, whose last row is the bias

    def chances(self, signals: Mapping[str, Scores]) -> Scores:
        values = np.column_stack([signals[name] for name in self.inputs])
        for layer in self.layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        log_odds = values @ self.layers[-1][:-1, 0] + self.layers[-1][-1, 0]
        chances: Scores = np.exp(-np.logaddexp(0, -log_odds))
        return chances

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, *self.layers, inputs=self.inputs, allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> "Network":
        with np.load(path, allow_pickle=False) as arrays:
            layers = [arrays[f"arr_{number}"] for number in range(len(arrays) - 1)]
            return cls(arrays["inputs"].tolist(), layers)


@cache
def shipped_network() -> Network:
    return Network.load(WEIGHTS_FILE)


def blend(chances: Scores, *, engagement: Scores, text: Scores) -> Scores:
    return chances * (1 + 2 * engagement + text) + 0.2 * engagement + 0.1 * text
