"""Which of the readers who are online should hear of a tweet. The rules decide this too."""

from collections.abc import Collection
from typing import NamedTuple

from core import db
from timelines import rules
from tweets.visibility import IN_AUDIENCE, MAY_SEE, TWEETS


class Arrival(NamedTuple):
    reader_id: int
    stream: str  # "home", "public", or "#" and a folded hashtag
    id: int
    shown_id: int  # for a retweet, the original's


ARRIVALS = f"""
SELECT viewer.id, viewer.stream, tweet.id, coalesce(original.id, tweet.id)
FROM unnest(%(readers)s::bigint[], %(streams)s::text[]) AS viewer(id, stream), {TWEETS}
WHERE tweet.id = ANY(%(ids)s::bigint[]) AND CASE
    WHEN viewer.stream = 'home' THEN {rules.HOME}
    WHEN viewer.stream = 'public' THEN {rules.PUBLIC}
    ELSE {rules.HASHTAG} AND EXISTS (
        SELECT FROM tweets_tagging WHERE tweet_id = tweet.id AND '#' || tag = viewer.stream)
END AND {MAY_SEE}
ORDER BY tweet.id
"""


def arrivals(ids: Collection[int], watching: Collection[tuple[int, str]]) -> list[Arrival]:
    """Each new tweet, for each (reader, stream) pair whose timeline it belongs in."""
    params = {
        "ids": db.id_array(ids),
        "readers": db.id_array(reader_id for reader_id, _ in watching),
        "streams": [stream for _, stream in watching],
    }
    return [Arrival(*row) for row in db.rows(ARRIVALS, params)]


WITNESSES = f"""
SELECT viewer.id, tweet.id FROM unnest(%(readers)s::bigint[]) AS viewer(id), {TWEETS}
WHERE tweet.id = ANY(%(ids)s::bigint[]) AND {IN_AUDIENCE}
"""


def witnesses(ids: Collection[int], reader_ids: Collection[int]) -> list[tuple[int, ...]]:
    """(reader, tweet) for each deleted tweet that a reader could see. No other may hear."""
    return db.rows(WITNESSES, {"ids": db.id_array(ids), "readers": db.id_array(reader_ids)})
