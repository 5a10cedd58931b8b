"""How like an author is to those whom the reader interacts with, by who responds to them.

    likeness(a) = Σ over other authors b of the reader's share of interactions with b × cos(a, b)

An author's vector counts the latest responses to them, by their makers.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import hypot

from recommendations.ranking.facts import Facts


class Similarity:
    def __init__(self, facts: Facts, earned: Mapping[int, float]) -> None:
        self.vectors: dict[int, dict[int, float]] = {}
        for author in facts.authors:
            counts = Counter(author.audience)
            del counts[facts.reader_id]  # or all whom the reader responds to would look alike
            length = hypot(*counts.values())
            self.vectors[author.id] = {id: count / length for id, count in counts.items()}
        total = sum(earned.values()) + 1
        self.shares = {id: earned[id] / total for id in self.vectors if id in earned}
        # For each account: how much it responds to the authors whom the reader interacts with.
        self.taste: defaultdict[int, float] = defaultdict(float)
        for author_id, share in self.shares.items():
            for id, amount in self.vectors[author_id].items():
                self.taste[id] += share * amount

    def likeness(self, author_id: int) -> float:
        vector = self.vectors[author_id]
        with_itself = self.shares.get(author_id, 0) if vector else 0
        return sum(self.taste.get(id, 0) * amount for id, amount in vector.items()) - with_itself
