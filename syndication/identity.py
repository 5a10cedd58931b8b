"""How an item is known again, though feeds reuse ids, change them, or have none.

An item has several digests, and has been seen if any of them has. It imports no Django.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple, NotRequired, TypedDict


class Entry(NamedTuple):
    """An item as its feed gave it. Any part may be empty."""

    id: str
    text: str
    stated_link: str  # not joined to the feed's address, or a move would make every item new
    link: str
    published: str
    updated: str


class Item(TypedDict):
    digests: list[str]
    text: str
    link: str
    shared_id: NotRequired[str]  # the digest of an id that other items have too


def items_of(entries: Sequence[Entry]) -> list[Item]:
    entries = list(dict.fromkeys(entry._replace(updated="") for entry in entries))
    ids = Counter(entry.id for entry in entries)
    names = [_names(entry, has_own_id=bool(entry.id) and ids[entry.id] == 1) for entry in entries]
    uses = Counter(name for its_names in names for name in its_names)
    items = []
    for entry, its_names in zip(entries, names, strict=True):
        # What two items have in common tells neither from the other.
        own = [name for name in its_names if uses[name] == 1] or ["\n".join(entry)]
        items.append(Item(digests=list(map(_digest, own)), text=entry.text, link=entry.link))
        if entry.id and ids[entry.id] > 1:
            items[-1]["shared_id"] = _digest(entry.id)
    return items


def _names(entry: Entry, *, has_own_id: bool) -> set[str]:
    """These are stored, as digests, so their form must not change."""
    content = f"{entry.stated_link} {entry.text}"
    dated = f"{content} {entry.published}" if entry.published else content
    # New ids often come with new links, as when a blog changes its software. Every item has this
    # name, so it is also known when its id comes, goes, or turns out to be shared.
    headline = f"{entry.text}\n{entry.published}" if entry.text and entry.published else dated
    if has_own_id:
        return {entry.id, headline}
    # Its link and date outlast a correction of its headline.
    place = f"{entry.stated_link}\n{entry.published}"
    return {content, dated, headline, place} if place.strip() else {content}


def _digest(name: str) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:32]
