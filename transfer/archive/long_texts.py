"""Gives long tweets their whole text, which an archive keeps apart, in `note-tweet.js`."""

import re
from collections import defaultdict
from collections.abc import Sequence

from core.ids import IDS_IN_A_SECOND
from transfer.models import Import, Outcome, Row

NEARBY = [seconds * IDS_IN_A_SECOND for seconds in (0, -1, 1, -2, 2)]
MOST_NOTES = 1000  # for one batch
COMPARED = 400
# The two differ in their links, in the names that start a reply, and in the ellipsis.
_UNLIKE = re.compile(r"https?://\S*|@\w+|\W+")
# Only the cut text ends in the link to a tweet that is quoted.
_LAST_TWEET_LINK = re.compile(r"https?://(?:\w+\.)?(?:twitter|x)\.com/[\w/]+/status/(\d+)\S*")


def restore(job: Import, rows: Sequence[Row]) -> None:
    seconds = {row.rank + offset for row in rows for offset in NEARBY}
    notes = job.rows.filter(outcome=Outcome.NOTE, rank__in=seconds)[:MOST_NOTES]
    by_second = defaultdict(list)
    for rank, data in notes.values_list("rank", "data"):
        by_second[rank].append((_letters(data["text"]), data["text"]))
    for row in rows if by_second else ():
        near = [note for offset in NEARBY for note in by_second.get(row.rank + offset, ())]
        if near and (cut := _letters(row.data["text"])):
            for letters, whole in near:
                if letters.startswith(cut) and _was_cut(row.data["text"], whole):
                    row.data["text"] = _with_quote(row, whole)
                    break


def _with_quote(row: Row, whole: str) -> str:
    link = _LAST_TWEET_LINK.fullmatch(row.data["text"].split()[-1])
    # A cut text may also link to itself, for the rest.
    if not link or link[1] == str(row.key) or f"/status/{link[1]}" in whole:
        return whole
    return f"{whole} {link[0]}"


def _letters(text: str) -> str:
    return _UNLIKE.sub("", text[: 10 * COMPARED])[:COMPARED]


def _was_cut(text: str, whole: str) -> bool:
    """A short tweet of the same thread may start with the same word as the long one."""
    return "…" in text or len(_letters(text)) >= min(100, len(_letters(whole)))
