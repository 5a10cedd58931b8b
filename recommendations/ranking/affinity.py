"""How much a reader cares for each account. It is one-way.

    affinity = (base + Σ strength of each interaction × ½ ^ (its age ÷ half-life)) ^ ¾

The base is 1 for an account that the reader follows, and less for anyone else. The power lets each
further interaction add a little less.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from recommendations.ranking.facts import DAY, FAVOURITES, Facts, Interaction

STRENGTHS = {
    "reply": 4.0,
    "message": 4.0,
    "quote": 3.0,
    "retweet": 3.0,
    "share": 3.0,
    "like": 1.5,
    "mention": 1.0,
    "click": 0.5,
    "visit": 0.5,
}
HALF_LIFE = 21 * DAY
FOLLOWED = 1.0
STRANGER = 0.4
POWER = 0.75


def earned(
    interactions: Iterable[Interaction], now: float, half_life: float = HALF_LIFE
) -> dict[int, float]:
    """The sum in the formula, for each account that has one."""
    sums: defaultdict[int, float] = defaultdict(float)
    for account_id, kind, at in interactions:
        sums[account_id] += STRENGTHS[kind] * 0.5 ** ((now - at) / half_life)
    return dict(sums)


def favourites(interactions: Iterable[Interaction], now: float) -> list[int]:
    return [id for id, _ in Counter(earned(interactions, now)).most_common(FAVOURITES)]


def affinities(facts: Facts) -> defaultdict[int, float]:
    """The reader's affinity for any account."""
    sums = earned(facts.interactions, facts.now)
    found = defaultdict(lambda: STRANGER**POWER, dict.fromkeys(facts.followee_ids, FOLLOWED))
    found[facts.reader_id] = FOLLOWED
    for id, amount in sums.items():
        found[id] = ((FOLLOWED if id in facts.followee_ids else STRANGER) + amount) ** POWER
    return found
