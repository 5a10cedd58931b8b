"""A tweet's ancestors and replies, as one viewer may see them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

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


@dataclass
class Reply:
    """A place in a thread. It has no card if the tweet is deleted or hidden from the viewer."""

    id: int
    card: Card | None
    replies: list["Reply"] = field(default_factory=list)
    continues: bool = False  # it has replies that are not on this page


ANCESTORS = """
WITH RECURSIVE chain AS (
    SELECT reply_to_id AS id FROM tweets_tweet WHERE id = %(id)s
    UNION ALL
    SELECT (SELECT reply_to_id FROM tweets_tweet WHERE id = chain.id) FROM chain
    WHERE chain.id IS NOT NULL
)
SELECT id FROM chain WHERE id IS NOT NULL LIMIT %(most)s
"""


def ancestors(*, viewer: Account | None, id: int, most: int) -> list[Card | None]:
    """The nearest ancestors, oldest first, with None for each that the viewer cannot see."""
    ids = db.column(ANCESTORS, {"id": id, "most": most})
    found = cards(viewer=viewer, ids=ids)
    return [found.get(id) for id in reversed(ids)]


# PostgreSQL walks the tree level by level, and stops once it has enough rows. Hidden replies
# that lead nowhere are left out of the first level, as its ids become cursors.
DESCENDANTS = f"""
WITH RECURSIVE tree AS (
    (SELECT tweet.id, tweet.reply_to_id, 1 AS level
     FROM (SELECT %(viewer)s AS id) viewer, {TWEETS}
     WHERE tweet.reply_to_id = %(id)s AND tweet.id > %(after)s
       AND ({MAY_SEE} OR EXISTS (SELECT FROM tweets_tweet WHERE reply_to_id = tweet.id))
     ORDER BY tweet.id LIMIT %(direct)s)
    UNION ALL
    SELECT reply.id, reply.reply_to_id, tree.level + 1
    FROM tree, LATERAL (
        SELECT id, reply_to_id FROM tweets_tweet WHERE reply_to_id = tree.id
        ORDER BY id LIMIT %(most)s
    ) reply
    WHERE tree.level < %(levels)s
)
SELECT id, reply_to_id FROM tree LIMIT %(most)s
"""


def _replies_by_parent(
    viewer: Account | None, id: int, *, after: int, direct: int, levels: int, most: int
) -> defaultdict[int, list[int]]:
    params = {"id": id, "after": after, "direct": direct, "levels": levels, "most": most}
    params["viewer"] = viewer.pk if viewer else ANONYMOUS
    children = defaultdict(list)
    for reply_id, parent_id in db.rows(DESCENDANTS, params):
        children[parent_id].append(reply_id)
    return children


def _depth_first(children: dict[int, list[int]], id: int) -> Iterator[int]:
    stack = children.get(id, [])[::-1]
    while stack:
        yield (reply_id := stack.pop())
        stack += children.get(reply_id, [])[::-1]


def descendants(*, viewer: Account | None, id: int) -> list[Card]:
    """Replies at any depth, each followed by its own."""
    most = LARGEST_CONTEXT
    ids = list(
        _depth_first(
            _replies_by_parent(viewer, id, after=0, direct=most, levels=most, most=most), id
        )
    )
    found = cards(viewer=viewer, ids=ids, where=NOT_MUTED)
    return [found[id] for id in ids if id in found]


def reply_tree(
    *, viewer: Account | None, id: int, after: int = 0
) -> tuple[list[Reply], int | None]:
    """A page of direct replies with theirs nested, and the cursor of the next page if any."""
    # One more reply and one more level than are shown tell whether the thread goes on.
    children = _replies_by_parent(
        viewer,
        id,
        after=after,
        direct=DIRECT_REPLIES_ON_A_PAGE + 1,
        levels=LEVELS_ON_A_PAGE + 1,
        most=REPLIES_ON_A_PAGE,
    )
    found = cards(viewer=viewer, ids=_depth_first(children, id), where=NOT_MUTED)

    def build(reply_id: int, level: int) -> Reply:
        card = found.get(reply_id)
        below = children.get(reply_id, [])
        if level == LEVELS_ON_A_PAGE:
            return Reply(reply_id, card, continues=bool(card) and any(id in found for id in below))
        cut_short = card is not None and card.replies > len(below)
        return Reply(reply_id, card, shown(below, level + 1), continues=cut_short)

    def shown(ids: list[int], level: int) -> list[Reply]:
        replies = (build(id, level) for id in ids)
        return [reply for reply in replies if reply.card or reply.replies]

    direct = children[id][:DIRECT_REPLIES_ON_A_PAGE]
    return shown(direct, 1), direct[-1] if len(children[id]) > len(direct) else None
