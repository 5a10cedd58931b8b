"""Turns candidate ids into a page. Every timeline is read by this one loop."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from accounts.models import Account
from core.paging import Page, Window
from timelines.lists import CachedList
from tweets.queries import Author, Card, cards

# Gives a window's first candidates in its order, and an empty list only when there are none.
Source = Callable[[Window], list[int]]

SPARE_CANDIDATES = 4
MOST_CANDIDATES_AT_ONCE = 2000


@dataclass(slots=True)
class Entry:
    """One tweet on a page: its oldest row there, and who retweeted it on that page."""

    card: Card
    retweeters: list[Author] = field(default_factory=list)


def read_page(
    *, viewer: Account | None, window: Window, source: Source, rule: str, fold: bool = False
) -> Page[Entry]:
    """Take rows that meet the rule, in order, until the page holds `limit` different tweets."""
    rows: list[Card] = []
    different: set[int] = set()
    for card in _rows(viewer, window, source, rule):
        rows.append(card)
        different.add(card.shown_id if fold else card.id)
        if len(different) == window.limit:
            break
    if not rows:
        return Page()

    entries: dict[int, Entry] = {}
    oldest_first = rows if window.ascending else rows[::-1]
    for card in oldest_first:
        entry = entries.setdefault(card.shown_id if fold else card.id, Entry(card))
        if card.is_retweet:
            entry.retweeters.append(card.author)
    newest, oldest = oldest_first[-1], oldest_first[0]
    return Page(list(entries.values())[::-1], newest.id, oldest.id, len(entries) == window.limit)


def _rows(viewer: Account | None, window: Window, source: Source, rule: str) -> Iterator[Card]:
    window = replace(window, limit=window.limit + SPARE_CANDIDATES)
    while ids := source(window):
        found = cards(viewer=viewer, ids=ids, where=rule)
        yield from (found[id] for id in ids if id in found)
        # Many were turned away, so many more may be: ask for more at a time.
        window = replace(window.past(ids[-1]), limit=min(window.limit * 2, MOST_CANDIDATES_AT_ONCE))


def cached_above(cached: CachedList | None, waiting: Iterable[int], below: Source) -> Source:
    """A source that answers from a list and the ids still to be pushed to it, down to its floor."""
    if cached is None:
        return below
    floor = cached.floor
    known = sorted({*cached.ids, *waiting})

    def source(window: Window) -> list[int]:
        start = bisect_left(known, max(floor, window.low + 1))
        above = known[start : bisect_left(known, window.high)]
        beneath = replace(window, high=min(window.high, floor))
        has_gap = beneath.low + 1 < beneath.high
        if window.ascending:
            return (below(beneath) if has_gap else []) or above[: window.limit]
        return above[::-1][: window.limit] or (below(beneath) if has_gap else [])

    return source
