"""Hashtags by their start. One is found only through a public tweet that the viewer may see."""

from accounts.models import Account
from core import db
from tweets.text import fold_tag
from tweets.visibility import ANONYMOUS, IS_LISTED, MAY_SEE, TWEETS, mutes

MOST_CANDIDATES = 200
MOST_USES_READ = 500
MOST_USES_COUNTED = 20

_PLAIN = 'search_fold(tag) COLLATE "C"'  # as the index `search_hashtags` has it
_NEXT = f"""SELECT {_PLAIN} AS plain, tag FROM tweets_tagging
    WHERE {{}} AND {_PLAIN} < search_fold(%(start)s) || chr(1114111) ORDER BY 1, 2 LIMIT 1"""

# It steps from each tag to the next, so a much used one costs no more than another.
FIND = f"""
WITH RECURSIVE candidate AS (
    ({_NEXT.format(f"{_PLAIN} >= search_fold(%(start)s)")})
    UNION ALL
    SELECT next.* FROM candidate, LATERAL (
        {_NEXT.format(f"({_PLAIN}, tag) > (candidate.plain, candidate.tag)")}) next
)
SELECT candidate.tag
FROM (SELECT %(viewer)s AS id) viewer, (SELECT * FROM candidate LIMIT {MOST_CANDIDATES}) candidate,
LATERAL (
    SELECT count(*) AS uses, min(tweet_id) AS since_id FROM (
        SELECT tweet_id FROM (
            SELECT tweet_id FROM tweets_tagging WHERE tag = candidate.tag
            ORDER BY tweet_id DESC LIMIT {MOST_USES_READ}
        ) newest
        WHERE (SELECT true FROM {TWEETS} WHERE tweet.id = newest.tweet_id
               AND {MAY_SEE} AND {IS_LISTED} AND NOT {mutes("tweet.author_id")})
        LIMIT {MOST_USES_COUNTED}
    ) seen
) used
WHERE uses > 0
ORDER BY plain = search_fold(%(start)s) DESC, uses DESC, since_id DESC, candidate.tag
LIMIT %(limit)s OFFSET %(offset)s
"""


def find(*, viewer: Account | None, text: str, limit: int, offset: int = 0) -> list[str]:
    """The whole tag first, then the most used, and of those the quickest to be used so often."""
    start = fold_tag(text.strip()).removeprefix("#")
    if not start or " " in start or ":" in start:
        return []
    asker = viewer.pk if viewer else ANONYMOUS
    return db.column(FIND, {"viewer": asker, "start": start, "limit": limit, "offset": offset})
