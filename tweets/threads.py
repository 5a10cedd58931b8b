"""A tweet's ancestors and replies, as one viewer may see them.

A tweet that is deleted, or hidden from the viewer, is a gap. Gaps in a row show as one, and use up
none of a page's levels or ancestors, so no number of them cuts off what lies beyond.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from accounts.models import Account
from core import db
from tweets.queries import Card, cards
from tweets.visibility import ANONYMOUS, MAY_SEE, TWEETS, mutes

LEVELS_ON_A_PAGE = 5
DIRECT_REPLIES_ON_A_PAGE = 40
REPLIES_ON_A_PAGE = 300
# What the API gives at once, of ancestors and of replies each.
LARGEST_CONTEXT = 4096

NOT_MUTED = f"NOT {mutes('tweet.author_id')}"


def _meets(id: str, rule: str) -> str:
    return f"(SELECT {rule} FROM {TWEETS} WHERE tweet.id = {id}) IS true"


def _is_shown(id: str) -> str:
    return _meets(id, f"{MAY_SEE} AND {NOT_MUTED}")


def _asker(viewer: Account | None) -> dict[str, int]:
    return {"viewer": viewer.pk if viewer else ANONYMOUS}


@dataclass
class Reply:
    """A place in a thread. It has no card if the tweet is deleted or hidden from the viewer."""

    id: int
    card: Card | None
    replies: list["Reply"] = field(default_factory=list)
    continues: bool = False  # it has replies that are not on this page


CHAIN = f"""
WITH RECURSIVE chain AS (
    SELECT reply_to_id AS id FROM tweets_tweet WHERE id = %(id)s
    UNION ALL
    SELECT (SELECT reply_to_id FROM tweets_tweet WHERE id = chain.id) FROM chain
    WHERE chain.id IS NOT NULL
)
SELECT id FROM chain WHERE id IS NOT NULL LIMIT {LARGEST_CONTEXT}
"""

ANCESTORS = f"""
SELECT above.id FROM (SELECT %(viewer)s AS id) viewer, ({CHAIN}) above
WHERE {_meets("above.id", MAY_SEE)} LIMIT %(most)s
"""


def ancestors(*, viewer: Account | None, id: int, most: int) -> list[Card]:
    """The nearest ancestors that the viewer may see, oldest first."""
    ids = db.column(ANCESTORS, _asker(viewer) | {"id": id, "most": most})
    return list(cards(viewer=viewer, ids=reversed(ids)).values())


def with_gaps(chain: Sequence[Card]) -> Iterator[Card | None]:
    """With None before each tweet that does not answer the one before it."""
    for above, card in zip([None, *(card.id for card in chain)], chain, strict=False):
        if card.reply_to_id != above:
            yield None
        yield card


# PostgreSQL walks the tree level by level, and stops once it has enough rows. Hidden replies
# that lead nowhere are left out of the first level, as its ids become cursors.
def _tree_sql(counts_as_level: Callable[[str], str]) -> str:
    return f"""
    WITH RECURSIVE viewer AS NOT MATERIALIZED (SELECT %(viewer)s AS id), tree AS (
        (SELECT tweet.id, tweet.reply_to_id, ({counts_as_level("direct.id")})::int AS level
         FROM viewer, {TWEETS}, LATERAL (SELECT tweet.id) direct
         WHERE tweet.reply_to_id = %(id)s AND tweet.id > %(after)s
           AND ({MAY_SEE} OR EXISTS (SELECT FROM tweets_tweet WHERE reply_to_id = tweet.id))
         ORDER BY tweet.id LIMIT %(direct)s)
        UNION ALL
        SELECT reply.id, reply.reply_to_id, tree.level + ({counts_as_level("reply.id")})::int
        FROM viewer, tree, LATERAL (
            SELECT id, reply_to_id FROM tweets_tweet WHERE reply_to_id = tree.id
            ORDER BY id LIMIT %(most)s
        ) reply
        WHERE tree.level < %(levels)s
    )
    SELECT id, reply_to_id, level FROM tree LIMIT %(most)s"""


DESCENDANTS = _tree_sql(lambda id: "false")
PAGE_OF_REPLIES = _tree_sql(_is_shown)


class Row(NamedTuple):
    id: int
    parent_id: int
    level: int


def _rows(sql: str, viewer: Account | None, **params: int) -> list[Row]:
    """Each comes after its parent."""
    return [
        Row(*row) for row in db.rows(sql, _asker(viewer) | params | {"levels": LEVELS_ON_A_PAGE})
    ]


def _depth_first(children: dict[int, list[int]], id: int) -> Iterator[int]:
    stack = children.get(id, [])[::-1]
    while stack:
        yield (reply_id := stack.pop())
        stack += children.get(reply_id, [])[::-1]


def descendants(*, viewer: Account | None, id: int) -> list[Card]:
    """Replies at any depth, each followed by its own."""
    most = LARGEST_CONTEXT
    children = defaultdict(list)
    for row in _rows(DESCENDANTS, viewer, id=id, after=0, direct=most, most=most):
        children[row.parent_id].append(row.id)
    ids = list(_depth_first(children, id))
    found = cards(viewer=viewer, ids=ids, where=NOT_MUTED)
    return [found[id] for id in ids if id in found]


# The walk below each place stops at the first reply that would show.
CONTINUING = f"""
SELECT place.id FROM (SELECT %(viewer)s AS id) viewer, unnest(%(places)s::bigint[]) place(id)
WHERE EXISTS (
    WITH RECURSIVE below AS (
        SELECT id FROM tweets_tweet
        WHERE reply_to_id = place.id AND id <> ALL(%(listed)s::bigint[])
        UNION ALL
        SELECT reply.id FROM below, LATERAL (
            SELECT id FROM tweets_tweet WHERE reply_to_id = below.id LIMIT {LARGEST_CONTEXT}
        ) reply
    )
    SELECT FROM (SELECT id FROM below LIMIT {LARGEST_CONTEXT}) beyond
    WHERE {_is_shown("beyond.id")}
)
"""


def _continuing(viewer: Account | None, rows: Collection[Row]) -> set[int]:
    """The places below which the viewer has something to read that is not among the rows."""
    is_full = len(rows) == REPLIES_ON_A_PAGE
    places = [row.id for row in rows if is_full or row.level == LEVELS_ON_A_PAGE]
    ids = {"places": db.id_array(places), "listed": db.id_array(row.id for row in rows)}
    return set(db.column(CONTINUING, {**_asker(viewer), **ids})) if places else set()


def reply_tree(
    *, viewer: Account | None, id: int, after: int = 0, under: int | None = None
) -> tuple[list[Reply], int | None]:
    """A page of direct replies with theirs nested, and the cursor of the next page if any.

    A gap has no page of its own. With `under`, these are its replies, if it is below the tweet.
    """
    if under and id not in db.column(CHAIN, {"id": under}):
        return [], None
    start = under or id
    # One more reply than is shown tells whether there is another page.
    limits = {"direct": DIRECT_REPLIES_ON_A_PAGE + 1, "most": REPLIES_ON_A_PAGE}
    rows = _rows(PAGE_OF_REPLIES, viewer, id=start, after=after, **limits)
    direct = [row.id for row in rows if row.parent_id == start]
    ids = [row.id for row in rows] + ([under] if under else [])
    found = cards(viewer=viewer, ids=ids, where=NOT_MUTED)
    continuing = _continuing(viewer, rows)

    top = Reply(start, found.get(start))
    places = {start: top}
    for row in rows:
        parent = places.get(row.parent_id)
        if parent is None or row.id in direct[DIRECT_REPLIES_ON_A_PAGE:]:
            continue
        reply = Reply(row.id, found.get(row.id), continues=row.id in continuing)
        is_in_a_gap = parent.card is None and parent.id != id
        if is_in_a_gap and not (reply.card or reply.continues):
            places[row.id] = parent
        else:
            places[row.id] = reply
            parent.replies.append(reply)
    has_more = len(direct) > DIRECT_REPLIES_ON_A_PAGE
    return _leading_on([top] if under else top.replies), direct[-2] if has_more else None


def _leading_on(replies: list[Reply]) -> list[Reply]:
    """Without the gaps that have nothing to read below them."""
    for reply in replies:
        reply.replies = _leading_on(reply.replies)
    return [reply for reply in replies if reply.card or reply.replies or reply.continues]
