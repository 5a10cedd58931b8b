"""How like an author is to those whom the reader interacts with, by who responds to them.

    likeness(a) = Σ over other authors b of the reader's share of interactions with b × cos(a, b)

An author's vector counts the latest responses to them, by their makers.
"""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from recommendations.ranking.facts import Facts


class Similarity:
    """Its arrays have an element for each of `facts.authors`."""

    def __init__(self, facts: Facts, earned: Mapping[int, float]) -> None:
        count, audiences = len(facts.authors), [author.audience for author in facts.authors]
        ids = np.fromiter(chain.from_iterable(audiences), np.int64)
        rows = np.repeat(np.arange(count), list(map(len, audiences)))
        others = ids != facts.reader_id  # or all whom the reader responds to would look alike
        makers, columns = np.unique(ids[others], return_inverse=True)
        # The vectors are a sparse matrix: these are its cells, and what each holds.
        cells, times = np.unique(columns * count + rows[others], return_counts=True)
        columns, rows = np.divmod(cells, count)
        lengths = np.sqrt(np.bincount(rows, times**2, count))
        amounts = times / lengths[rows]

        shares = np.array([earned.get(a.id, 0) for a in facts.authors]) / (sum(earned.values()) + 1)
        taste = np.bincount(columns, amounts * shares[rows], len(makers))
        # For each account: how much it responds to the authors whom the reader interacts with.
        self.taste: dict[int, float] = dict(zip(makers.tolist(), taste.tolist(), strict=True))
        self.likeness = np.bincount(rows, amounts * taste[columns], count) - shares * (lengths > 0)
        of_audience = np.array([earned.get(id, 0) for id in makers.tolist()], float)
        self.earned_by_audience = np.bincount(rows, of_audience[columns], count)
