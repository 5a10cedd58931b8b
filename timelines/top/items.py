"""A feed's tweets, as one array of records, which Redis holds as it is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommendations.ranking import features
from recommendations.ranking.facts import RESPONSES
from recommendations.ranking.scoring import REASONS, Scores

# What multiplies a score: the model's reasons, the reader's More and Less, and then two that
# `arranging` sets.
PARTS = (*REASONS, "preference", "conversation", "variety")
AFFINITY = PARTS.index("affinity")
PREFERENCE, CONVERSATION, VARIETY = range(len(REASONS), len(PARTS))


class Source(NamedTuple):
    """How a tweet comes to be a candidate."""

    id: int  # its row in the home timeline: the tweet itself, or a retweet of it
    sender_id: int  # that row's author
    shown_id: int
    author_id: int
    reply_to_id: int = 0
    is_liked: bool = False  # it is in no row, but followees liked it


ITEM = np.dtype(
    [
        *((name, "<i8") for name in Source._fields[:-1]),
        ("is_liked", "?"),
        ("is_seen", "?"),
        ("brings_original", "?"),  # it is the first reply to a tweet that is no item itself
        ("fold", "<i8"),  # the id of the item whose card it folds into, which may be its own
        ("lifts", "<f4", len(PARTS)),
        ("edges", "<f4", 1 + len(RESPONSES)),
        ("features", "<f2", len(features.NAMES)),
    ]
)
Items = NDArray[Any]


def make_items(sources: Sequence[Source], scores: Scores) -> Items:
    items = np.zeros(len(sources), ITEM)
    for name, column in zip(Source._fields, zip(*sources, strict=True), strict=True):
        items[name] = column
    items["lifts"][:, : len(REASONS)] = scores.lifts
    items["edges"], items["features"] = scores.edges, scores.features
    return items
