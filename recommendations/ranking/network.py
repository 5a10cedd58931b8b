"""A network with one hidden layer, which gives the log-odds that a reader engages with a tweet.

x = (features − mean) ÷ spread
log-odds = max(x·W + b, 0)·v + x·u + c
"""

from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Features = NDArray[np.float16]

HIDDEN_UNITS = 48
# A feature that hardly varied at first must not swamp the others once it does.
LEAST_SPREAD = 0.2


class Network(NamedTuple):
    mean: Array
    spread: Array
    W: Array
    b: Array
    v: Array
    u: Array
    c: Array

    @classmethod
    def untrained(cls, features: Features, random: np.random.Generator) -> "Network":
        width = features.shape[1]
        return cls(
            mean=features.mean(axis=0, dtype=float),
            spread=np.maximum(features.std(axis=0, dtype=float), LEAST_SPREAD),
            W=random.normal(0, width**-0.5, (width, HIDDEN_UNITS)),
            b=np.zeros(HIDDEN_UNITS),
            v=random.normal(0, 0.1, HIDDEN_UNITS),
            u=np.zeros(width),
            c=np.full(1, -3.0),
        )

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Network":
        return cls(**np.load(BytesIO(stored), allow_pickle=False))

    def to_bytes(self) -> bytes:
        stored = BytesIO()
        np.savez(stored, allow_pickle=False, **self._asdict())
        return stored.getvalue()

    def layers(self, features: Features) -> tuple[Array, Array, Array]:
        """The inputs, the hidden layer, and the log-odds."""
        x = (features - self.mean) / self.spread
        hidden = np.maximum(x @ self.W + self.b, 0)
        return x, hidden, hidden @ self.v + x @ self.u + self.c

    def log_odds(self, features: Features) -> Array:
        return self.layers(features)[2]

    def contributions(self, features: Features) -> Array:
        """Each feature's part of a row's log-odds, above those of an average row. They add up.

        A hidden unit passes on each input in the proportion in which it passes on their sum, as in
        DeepLIFT's rescale rule (Shrikumar, Greenside and Kundaje, 2017).
        """
        x, hidden, _ = self.layers(features)
        change = x @ self.W
        passed = (hidden - np.maximum(self.b, 0)) / np.where(change == 0, 1, change)
        return np.asarray(x * ((passed * self.v) @ self.W.T + self.u))
