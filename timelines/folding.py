"""Which tweets fold into one card: a thread of one author's own, or a burst from one author."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.ids import IDS_IN_A_SECOND
from tweets.queries import Card

BURST_GAP = 10 * 60 * IDS_IN_A_SECOND
SMALLEST_BURST = 3
LARGEST_FOLD = 20


class Row(NamedTuple):
    id: int
    author_id: int  # for a retweet, the retweeter
    reply_to_id: int | None


def folds(rows: Iterable[Row], *, unbroken: bool) -> list[list[int]]:
    """The ids in each fold, oldest first. With `unbroken`, anyone else's tweet ends a burst."""
    in_order = sorted(rows)
    threads: dict[tuple[int | None, int], list[int]] = {}
    for id, author_id, reply_to_id in in_order:
        threads[id, author_id] = thread = threads.get((reply_to_id, author_id), [])
        thread.append(id)

    found: list[list[int]] = []
    bursts: list[list[int]] = []
    latest: dict[int, list[int]] = {}
    for id, author_id, reply_to_id in in_order:
        thread = threads[id, author_id]
        if len(thread) > 1 and thread[0] == id:
            found.append(thread)
        burst = latest.pop(author_id, None)
        if unbroken:
            latest.clear()
        if len(thread) == 1 and not reply_to_id:
            if burst is None or id - burst[-1] > BURST_GAP:
                bursts.append(burst := [])
            burst.append(id)
            latest[author_id] = burst
    found += [burst for burst in bursts if len(burst) >= SMALLEST_BURST]
    return in_pieces(found)


def in_pieces(groups: Iterable[list[int]]) -> list[list[int]]:
    return [ids[i : i + LARGEST_FOLD] for ids in groups for i in range(0, len(ids), LARGEST_FOLD)]


def in_reading_order(fold: Sequence[Card]) -> Sequence[Card]:
    """A thread reads from its start. A burst keeps the order of its timeline."""
    is_thread = any(card.reply_to_id for card in fold)
    return sorted(fold, key=lambda card: card.shown_id) if is_thread else fold
