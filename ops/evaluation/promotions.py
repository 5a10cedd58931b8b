"""Simulated: credits earned by the choice of promoted tweets, beside the highest bid alone."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from math import log
from random import Random
from statistics import fmean
from typing import Any

from core.errors import Refused
from promotions import auction
from promotions.auction import Offer

CAMPAIGNS = 10
HIGHEST_BID = 10
MEDIAN_RATE = 0.02
RATE_SPREAD = 0.8  # of its logarithm
PAGES_BETWEEN_SAVES = 100  # the site, too, learns of impressions late
MOST_PAGES = 10_000_000  # in all the runs together

Choice = Callable[[Sequence[Offer], Random], Offer]


def _expected(offer: Offer) -> float:
    clicks, misses = auction.evidence(offer)
    return offer.bid * clicks / (clicks + misses)


CHOICES: dict[str, Choice] = {
    "highest bid alone": lambda offers, random: max(offers, key=lambda offer: offer.bid),
    "learned, without exploration": lambda offers, random: max(offers, key=_expected),
    "learned, with exploration": lambda offers, random: auction.ranked(offers, random)[0],
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=30, help="each has campaigns of its own")
    parser.add_argument("--pages", type=int, default=20_000, help="in each run")
    parser.add_argument("--seed", type=int, default=1)


def run(options: dict[str, Any]) -> Iterator[str]:
    runs, pages = options["runs"], options["pages"]
    if min(runs, pages) < 1 or runs * pages > MOST_PAGES:
        raise Refused(
            f"--runs and --pages must be positive, and make at most {MOST_PAGES:,} pages."
        )
    random = Random(options["seed"])
    markets = [(_market(random), random.getrandbits(32)) for _ in range(runs)]
    earned = {
        name: [_earnings(market, choose, pages, Random(seed)) for market, seed in markets]
        for name, choose in CHOICES.items()
    }
    best = fmean(1000 * max(bid * rate for bid, rate in market) for market, _ in markets)
    yield f"Simulated: {runs} runs of {pages:,} pages, each with {CAMPAIGNS} made-up campaigns."
    yield f"Credits per 1,000 pages (knowing the true click rates: {best:.0f})"
    for name, results in earned.items():
        yield f"  {name}: {fmean(results):.0f}"
    pairs = list(zip(earned["learned, with exploration"], earned["highest bid alone"], strict=True))
    wins = sum(ours > theirs for ours, theirs in pairs)
    yield f"With exploration it beat the highest bid alone in {wins} of {runs} runs."


def _market(random: Random) -> list[tuple[int, float]]:
    """Each campaign's bid and true click rate, which have nothing to do with each other."""
    rates = (random.lognormvariate(log(MEDIAN_RATE), RATE_SPREAD) for _ in range(CAMPAIGNS))
    return [(random.randint(1, HIGHEST_BID), min(rate, 0.5)) for rate in rates]


def _earnings(
    market: Sequence[tuple[int, float]], choose: Choice, pages: int, random: Random
) -> float:
    impressions, clicks = [0] * len(market), [0] * len(market)
    for start in range(0, pages, PAGES_BETWEEN_SAVES):
        known = [Offer(id, bid, impressions[id], clicks[id]) for id, (bid, _) in enumerate(market)]
        for _ in range(min(PAGES_BETWEEN_SAVES, pages - start)):
            id = choose(known, random).id
            impressions[id] += 1
            clicks[id] += random.random() < market[id][1]
    return 1000 * sum(bid * clicks[id] for id, (bid, _) in enumerate(market)) / pages
