"""An event's category, from the share of its authors who use each kind of word in `words.toml`."""

from collections.abc import Collection
from functools import lru_cache

from trends.terms import WORDS, Post

DISASTER, POLITICS, OTHER = "disaster", "politics", "other"
SHORTEST_ENDING = 5


@lru_cache(maxsize=50_000)
def _kinds(term: str) -> frozenset[str]:
    word = term.removeprefix("#")
    kinds = {kind for kind, words in WORDS.items() if word in words}
    if term[0] == "#":  # such as #riverflood
        for kind in ("hazard", "maybe_hazard"):
            if any(word.endswith(one) for one in WORDS[kind] if len(one) >= SHORTEST_ENDING):
                kinds.add(kind)
        if word.endswith("fire"):
            kinds.add("maybe_hazard")
    return frozenset(kinds)


def category_of(posts: Collection[Post]) -> str:
    said: dict[int, set[str]] = {}
    for post in posts:
        said.setdefault(post.author, set()).update(*map(_kinds, post.terms))
        if "ago" in post.terms and ("years" in post.terms or "year" in post.terms):
            said[post.author].add("remembrance")

    def share(*kinds: str) -> float:
        return sum(not used.isdisjoint(kinds) for used in said.values()) / len(said)

    is_hazard = share("hazard", "maybe_hazard") >= 0.4
    is_harmful = share("hazard") >= 0.25 or share("harm") >= 0.2
    if is_hazard and is_harmful and share("remembrance") < 0.25 and share("politics") < 0.5:
        return DISASTER
    return POLITICS if share("politics") >= 0.4 else OTHER
