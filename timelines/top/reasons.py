"""Why a tweet stands where it does: the parts of its score, from the model that gave it."""

from typing import NamedTuple

import numpy as np

from recommendations.ranking import features
from timelines.top.items import PARTS
from timelines.top.store import Feed

# They name what was weighed, and claim no more: a network may weigh anything either way.
WORDS = {
    "recency": "how recent it is",
    "affinity": "how much you interact with its author",
    "mention": "whom it mentions",
    "responses": "who has liked, retweeted, answered or shared it",
    "author": "how often its author posts",
    "topic": "how like it is to what you write and respond to",
    "similar_authors": "how much you interact with accounts like its author",
    "timing": "when it was posted, against when you last took part",
    "form": "the kind of tweet that it is",
    "preference": "your choice of more or less from this account",
    "conversation": "a reply to it that ranks well",
    "variety": "making room for other accounts",
}
LEARNED_WORDS = WORDS | {"author": "who its author is: how often they post, and who responds"}
EDGES = ("posting", "likes", "retweets", "replies", "shares")
MENTIONS_READER = features.NAMES.index("mentions_reader")


class Reasons(NamedTuple):
    is_learned: bool
    score: float
    parts: dict[str, float]  # they multiply to the score
    edges: dict[str, float]  # they add up to EdgeRank's score
    is_liked: bool
    is_seen: bool
    mentions_reader: bool

    def words(self, part: str) -> str:
        if part == "mention" and self.mentions_reader:
            return "that it mentions you"
        return (LEARNED_WORDS if self.is_learned else WORDS)[part]

    @property
    def sentence(self) -> str:
        best = max(self.parts, key=self.parts.__getitem__)
        if self.parts[best] > 1.05:
            return f"What counted most for it is {self.words(best)}."
        worst = min(self.parts, key=self.parts.__getitem__)
        if self.parts[worst] < 0.95:
            return f"Nothing lifts it, and what counted most against it is {self.words(worst)}."
        return "It is an ordinary tweet: nothing counted much for it or against it."


def reasons(feed: Feed, indexes: list[int]) -> list[Reasons]:
    items = feed.items[indexes]
    lifts = items["lifts"].astype(float)
    columns = zip(
        np.exp(lifts.sum(axis=1)).astype(np.float32).tolist(),
        [dict(zip(PARTS, row, strict=True)) for row in np.exp(lifts).tolist()],
        [dict(zip(EDGES, row, strict=True)) for row in items["edges"].tolist()],
        items["is_liked"].tolist(),
        items["is_seen"].tolist(),
        (items["features"][:, MENTIONS_READER] > 0).tolist(),
        strict=True,
    )
    return [Reasons(bool(feed.basis.ranker_id), *row) for row in columns]


def find(feed: Feed, shown_id: int) -> Reasons | None:
    indexes = np.flatnonzero(feed.items["shown_id"] == shown_id).tolist()
    return reasons(feed, indexes)[0] if indexes else None
