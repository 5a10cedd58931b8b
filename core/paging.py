"""Paging by id, for every list."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from core.errors import Malformed
from core.ids import LARGEST_ID, parse_id

TWEETS_PER_PAGE = 20
MOST_TWEETS_PER_PAGE = 40
ACCOUNTS_PER_PAGE = 40
MOST_ACCOUNTS_PER_PAGE = 80

T = TypeVar("T")
M = TypeVar("M", bound=Model)


@dataclass(frozen=True, slots=True)
class Window:
    """Up to `limit` of the ids strictly between `low` and `high`.

    They are the newest of them or, when `ascending`, the oldest.
    """

    limit: int
    low: int = 0
    high: int = LARGEST_ID
    ascending: bool = False

    @property
    def is_first_page(self) -> bool:
        return not self.low and self.high == LARGEST_ID

    @property
    def order(self) -> str:
        return "ASC" if self.ascending else "DESC"


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    """Items, newest first, with the cursors for the pages above and below."""

    items: list[T] = field(default_factory=list)
    newest_id: int = 0
    oldest_id: int = 0
    is_full: bool = False


def tweet_window(query: Mapping[str, Any]) -> Window:
    return _window(query, TWEETS_PER_PAGE, MOST_TWEETS_PER_PAGE)


def account_window(query: Mapping[str, Any]) -> Window:
    return _window(query, ACCOUNTS_PER_PAGE, MOST_ACCOUNTS_PER_PAGE)


def _window(query: Mapping[str, Any], usual: int, most: int) -> Window:
    limit, max_id, since_id, min_id = (
        number_in(query, name) for name in ("limit", "max_id", "since_id", "min_id")
    )
    return Window(
        limit=min(limit or usual, most),
        low=(since_id or 0) if min_id is None else min_id,
        high=LARGEST_ID if max_id is None else max_id,
        ascending=min_id is not None,
    )


def number_in(query: Mapping[str, Any], name: str) -> int | None:
    if not (text := query.get(name)):
        return None
    if (number := parse_id(text)) is None:
        raise Malformed(
            _("Must be a whole number from 0 to %(most)s.") % {"most": LARGEST_ID}, field=name
        )
    return number


def paginate(rows: QuerySet[M], window: Window) -> Page[M]:
    within = rows.filter(pk__gt=window.low, pk__lt=window.high)
    found = list(within.order_by("pk" if window.ascending else "-pk")[: window.limit])
    return page_of(found, window, attrgetter("pk"))


def page_of(
    found: list[T], window: Window, id_of: Callable[[T], int] = attrgetter("id")
) -> Page[T]:
    """`found` is in the window's own order."""
    if not found:
        return Page()
    items = found[::-1] if window.ascending else found
    return Page(items, id_of(items[0]), id_of(items[-1]), len(items) == window.limit)
