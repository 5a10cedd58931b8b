"""Why a tweet stands where it does: the parts of its score, from the model that gave it."""

from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from recommendations.ranking import features
from timelines.top.items import PARTS
from timelines.top.store import Feed

# They name what was weighed, and claim no more: a network may weigh anything either way.
WORDS = {
    "recency": gettext_lazy("how recent it is"),
    "affinity": gettext_lazy("how much you interact with its author"),
    "mention": gettext_lazy("whom it mentions"),
    "responses": gettext_lazy("who has liked, retweeted, answered or shared it"),
    "author": gettext_lazy("how often its author posts"),
    "topic": gettext_lazy("how like it is to what you write and respond to"),
    "similar_authors": gettext_lazy("how much you interact with accounts like its author"),
    "timing": gettext_lazy("when it was posted, against when you last took part"),
    "form": gettext_lazy("the kind of tweet that it is"),
    "preference": gettext_lazy("your choice of more or less from this account"),
    "conversation": gettext_lazy("a reply to it that ranks well"),
    "variety": gettext_lazy("making room for other accounts"),
}
LEARNED_WORDS = WORDS | {
    "author": gettext_lazy("who its author is: how often they post, and who responds")
}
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
            return _("that it mentions you")
        return str((LEARNED_WORDS if self.is_learned else WORDS)[part])

    @property
    def sentence(self) -> str:
        best = max(self.parts, key=self.parts.__getitem__)
        if self.parts[best] > 1.05:
            return _("What counted most for it is %(part)s.") % {"part": self.words(best)}
        worst = min(self.parts, key=self.parts.__getitem__)
        if self.parts[worst] < 0.95:
            sentence = _("Nothing lifts it, and what counted most against it is %(part)s.")
            return sentence % {"part": self.words(worst)}
        return _("It is an ordinary tweet: nothing counted much for it or against it.")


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
