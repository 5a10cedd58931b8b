"""Turns candidate ids into a page. Every timeline is read by this one loop."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from accounts.models import Account
from core import db, replicas
from core.ids import LARGEST_ID
from core.paging import Page, Window
from timelines import candidates
from timelines.lists import CachedList
from tweets.queries import Author, Card, Rider, walk_cards

# Gives the SQL and parameters of a window's candidates. See `timelines.candidates`.
# None means that there are none.
Source = Callable[[Window], tuple[str, dict[str, Any]] | None]

# Candidates are cheap: only as many are judged as it takes to fill the page.
CANDIDATES_FOR_A_ROW = 3
MOST_CANDIDATES_AT_ONCE = 2000


class Stretch(NamedTuple):
    """The source of a timeline's ids from `lowest` up to, but not including, `high`."""

    source: Source
    lowest: int = 0
    high: int = LARGEST_ID
    is_deep: bool = False  # no list helps, so it is dear, and a replica should answer


@dataclass(slots=True)
class Entry:
    """One tweet on a page: its oldest row there, and who retweeted it on that page."""

    card: Card
    retweeters: list[Author] = field(default_factory=list)
    is_pinned: bool = False
    liked_by: str | None = None  # the followee whose like brought it into Top


def read_page(
    *,
    viewer: Account | None,
    window: Window,
    stretches: Sequence[Stretch],
    rule: str,
    fold: bool = False,
    rider: Rider | None = None,
) -> Page[Entry]:
    """Take rows that meet the rule, in order, until the page holds `limit` different tweets."""
    rows: list[Card] = []
    different: set[int] = set()
    for card in _rows(viewer, window, stretches, rule, rider):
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


def _rows(
    viewer: Account | None,
    page: Window,
    stretches: Sequence[Stretch],
    rule: str,
    rider: Rider | None,
) -> Iterator[Card]:
    wanted = page.limit
    limit = wanted * CANDIDATES_FOR_A_ROW
    for stretch in stretches[::-1] if page.ascending else stretches:
        low, high = max(page.low, stretch.lowest - 1), min(page.high, stretch.high)
        while low + 1 < high:
            window = Window(limit, low, high, page.ascending)
            if not (source := stretch.source(window)):
                break
            sql, params = source
            walk = partial(
                walk_cards,
                viewer=viewer,
                ids_sql=sql.replace("{order}", window.order),
                params=bounds(window) | params,
                where=rule,
                most_ids=limit,
                most_cards=wanted,
                rider=rider,
            )
            found, stopped_at = replicas.offload(walk) if stretch.is_deep else walk()
            yield from found
            if stopped_at is None:
                break
            low, high = (stopped_at, high) if page.ascending else (low, stopped_at)
            # Many were turned away or folded, so many more may be: ask for more at a time.
            limit = min(limit * 2, MOST_CANDIDATES_AT_ONCE)
            wanted = min(wanted * 2, limit)


def bounds(window: Window) -> dict[str, Any]:
    return {"low": window.low, "high": window.high, "limit": window.limit}


def from_sql(sql: str, **params: int | str) -> Source:
    return lambda window: (sql, params)


def through_list(cached: CachedList | None, below: Source) -> list[Stretch]:
    """The list and the authors that it says to pull answer down to its floor, and SQL below."""
    if cached is None:
        return [Stretch(below, is_deep=True)]

    def above(window: Window) -> tuple[str, dict[str, Any]] | None:
        start, end = bisect_left(cached.ids, window.low + 1), bisect_left(cached.ids, window.high)
        ids: dict[int, None] = {}
        for index in range(start, end) if window.ascending else range(end - 1, start - 1, -1):
            ids[cached.ids[index]] = None
            if len(ids) == window.limit:
                break
        params: dict[str, Any] = bounds(window) | {"ids": db.id_array(ids)}
        if len(ids) == window.limit:  # no pulled tweet beyond these can be among the first
            params["high" if window.ascending else "low"] = next(reversed(ids))
        pulled = [author for author, until in cached.pulls.items() if until > params["low"]]
        if not pulled:
            return (candidates.GIVEN, params) if ids else None
        return candidates.GIVEN_AND_PULLED, params | {"pulled": db.id_array(pulled)}

    return [Stretch(above, lowest=cached.floor), Stretch(below, high=cached.floor, is_deep=True)]
