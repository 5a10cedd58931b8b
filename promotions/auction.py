"""Which campaign gets a page: the highest bid × click rate, by Thompson sampling.

    rate ~ Beta(1 + clicks, 49 + impressions − clicks)

Each page draws a rate for each campaign. One that has seldom been shown draws widely, so it wins
now and then, and is learned about. One that has been shown often draws close to its true rate.
"""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

# Before it is shown, a campaign counts as one click in 50 impressions.
PRIOR_CLICKS = 1
PRIOR_MISSES = 49


class Offer(NamedTuple):
    id: int  # the campaign's
    bid: int
    impressions: int
    clicks: int
    version: int = 1
    tweet_id: int = 0
    is_targeted: int = 0


def evidence(offer: Offer) -> tuple[int, int]:
    # Impressions are saved later than clicks, and may be lost.
    return PRIOR_CLICKS + offer.clicks, PRIOR_MISSES + max(offer.impressions - offer.clicks, 0)


def ranked(offers: Iterable[Offer], random: Random) -> list[Offer]:
    return sorted(offers, key=lambda offer: -offer.bid * random.betavariate(*evidence(offer)))
