"""The site's follows, read as they are now. So nothing has to be prepared, or can go stale."""

import numpy as np

from accounts.queries import follows_known_to
from core import db
from recommendations.suggestions.graph import NOBODY, Facts, Ids, Links
from recommendations.suggestions.tables import is_not_suspected
from tweets.relations import ANONYMOUS

# Ids come packed, since to parse an array costs more than to find its rows. ANY and the order by
# owner hold the planner to the owner's index.
LISTS = """
SELECT owner, (
    SELECT string_agg(int8send({member}), '') FROM (
        SELECT {member} FROM {follows} known WHERE {owner} = ANY(ARRAY[owner]) {also}
        ORDER BY {owner} DESC, {order} DESC LIMIT %(most)s) newest)
FROM unnest(%(ids)s::bigint[]) owner"""

KNOWN = follows_known_to("%(viewer)s")
FOLLOWING = LISTS.format(
    follows=KNOWN, owner="follower_id", member="followee_id", order="followee_id", also=""
)
FOLLOWERS = LISTS.format(
    follows=KNOWN,
    owner="followee_id",
    member="follower_id",
    order="id",
    also=f"AND {is_not_suspected('follower_id')}",
)

# A suspended, limited or suspected account seems to follow nobody, so its follows are never read.
# Nor do suspected bots swell a count of followers.
FACTS = """
SELECT CASE WHEN coalesce(suspended_at, limited_at, suspected_at) IS NULL
            THEN following_count ELSE 0 END,
       greatest(0, followers_count - coalesce(bots.count, 0)),
       coalesce((SELECT pagerank FROM recommendations_standing WHERE account_id = wanted.id), 0)
FROM unnest(%(ids)s::bigint[]) WITH ORDINALITY wanted(id, place)
LEFT JOIN LATERAL (SELECT * FROM accounts_account WHERE id = wanted.id LIMIT 1) account ON true
LEFT JOIN (
    SELECT followee_id, count(*) FROM (
        SELECT id FROM accounts_account WHERE suspected_at IS NOT NULL AND suspended_at IS NULL
    ) bot, LATERAL (SELECT followee_id FROM accounts_follow WHERE follower_id = bot.id
                    AND followee_id = ANY(%(ids)s::bigint[]) OFFSET 0) theirs
    GROUP BY followee_id
) bots ON bots.followee_id = wanted.id
ORDER BY place"""


class SiteGraph:
    """Without the follows that are hidden from the viewer, which an order would give away."""

    def __init__(self, viewer_id: int = ANONYMOUS) -> None:
        self.viewer_id = viewer_id

    def following(self, ids: Ids, most: int) -> Links:
        return Links(*_lists(FOLLOWING, ids, most, self.viewer_id))

    def followers(self, ids: Ids, most: int) -> Links:
        followees, followers = _lists(FOLLOWERS, ids, most, self.viewer_id)
        return Links(followers, followees)

    def facts(self, ids: Ids) -> Facts:
        rows = db.rows(FACTS, {"ids": db.id_array(ids.tolist())})
        return Facts(*np.array(rows, np.float64).reshape(-1, 3).T)


def unpacked(packed: bytes | None) -> Ids:
    """The ids in a `string_agg` of `int8send`."""
    return np.frombuffer(packed, ">i8").astype(np.int64) if packed else NOBODY


def _lists(sql: str, ids: Ids, most: int, viewer_id: int) -> tuple[Ids, Ids]:
    rows = db.rows(sql, {"ids": db.id_array(ids.tolist()), "most": most, "viewer": viewer_id})
    lists = {owner: packed for owner, packed in rows if packed}
    lengths = np.array([len(packed) // 8 for packed in lists.values()], np.int64)
    return np.repeat(np.array(list(lists), np.int64), lengths), unpacked(b"".join(lists.values()))
