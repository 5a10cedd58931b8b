"""Puts accounts in order for someone. The site and `evaluate` both come through here."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from recommendations.suggestions.blend import blend, shipped_network
from recommendations.suggestions.graph import NOBODY, Graph, Ids, Scores, highest
from recommendations.suggestions.neighbourhood import read_neighbourhood
from recommendations.suggestions.signals import signals


class Interests(NamedTuple):
    """How close other accounts are to one, from 0 to 1 by id, in ways that follows do not show."""

    engagement: Mapping[int, float] = {}
    text: Mapping[int, float] = {}

    @property
    def ids(self) -> Ids:
        return np.array(sorted({*self.engagement, *self.text}), np.int64)

    def of(self, ids: Ids) -> tuple[Scores, Scores]:
        engagement, text = (np.array([by_id.get(id, 0.0) for id in ids.tolist()]) for by_id in self)
        return engagement, text


NO_INTERESTS = Interests()


def best_to_follow(
    graph: Graph,
    account_id: int,
    *,
    interests: Interests = NO_INTERESTS,
    unwanted: Ids = NOBODY,
    ignored: Ids = NOBODY,
) -> list[int]:
    """Best first. None is `unwanted` or followed, and the follows of `ignored` are not read."""
    around = read_neighbourhood(
        graph, account_id, unwanted=unwanted, ignored=ignored, wanted=interests.ids
    )
    ids = around.ids[around.candidates]
    engagement, text = interests.of(ids)
    scores = blend(shipped_network().chances(signals(around)), engagement=engagement, text=text)
    best: list[int] = ids[highest(scores, len(ids))].tolist()
    return best
