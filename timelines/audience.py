"""Which of the readers who are online should hear of a tweet. The rules decide this too."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from accounts.muted_words.models import Place
from accounts.muted_words.queries import with_filters
from core import db
from core.ids import parse_id
from timelines import rules
from tweets import muted_words
from tweets.queries import cards
from tweets.visibility import HAS_LOST, MAY_SEE, TWEETS

# A stream is one of these two, "#" and a folded hashtag, or what `list_stream` gives.
HOME, PUBLIC = "home", "public"
MOST_RETWEETS_FOLLOWED = 200

Watching = Collection[tuple[int, str]]  # (reader, stream)


class Arrival(NamedTuple):
    reader_id: int
    stream: str
    id: int
    shown_id: int  # for a retweet, the original's


def list_stream(list_id: int) -> str:
    return f"list:{list_id}"


def list_of(stream: str) -> int:
    kind, _, id = stream.partition(":")
    return (parse_id(id) or 0) if kind == "list" else 0


def _in_streams(*, is_tagged: str, is_seen: str) -> str:
    return f"""
    SELECT viewer.id, viewer.stream, tweet.id, coalesce(original.id, tweet.id)
    FROM unnest(%(readers)s::bigint[], %(streams)s::text[], %(lists)s::bigint[])
         AS viewer(id, stream, list_id), {TWEETS}
    WHERE tweet.id = ANY(%(ids)s::bigint[]) AND CASE
        WHEN viewer.stream = '{HOME}' THEN {rules.HOME}
        WHEN viewer.stream = '{PUBLIC}' THEN {rules.PUBLIC}
        WHEN viewer.list_id <> 0 THEN
            (SELECT owner_id FROM accounts_list WHERE id = viewer.list_id) = viewer.id
            AND {rules.in_list("viewer.list_id")}
        ELSE {rules.HASHTAG} AND {is_tagged}
    END AND {is_seen}
    ORDER BY tweet.id"""


ARRIVALS = _in_streams(
    is_tagged="""EXISTS (
        SELECT FROM tweets_tagging WHERE tweet_id = tweet.id AND '#' || tag = viewer.stream)""",
    is_seen=MAY_SEE,
)
# A deleted tweet has lost its hashtags, so it may have been under any.
DEPARTURES = _in_streams(is_tagged=rules.NOT_A_RETWEET, is_seen=HAS_LOST)


def _find(sql: str, ids: Collection[int], watching: Watching) -> list[Arrival]:
    if not watching:
        return []
    params = {
        "ids": db.id_array(ids),
        "readers": db.id_array(reader_id for reader_id, _ in watching),
        "streams": [stream for _, stream in watching],
        "lists": db.id_array(list_of(stream) for _, stream in watching),
    }
    return [Arrival(*row) for row in db.rows(sql, params)]


def arrivals(ids: Collection[int], watching: Watching) -> list[Arrival]:
    """Each tweet, for each (reader, stream) pair whose timeline it belongs in."""
    return _find(ARRIVALS, ids, watching)


def departures(ids: Collection[int], watching: Watching) -> list[Arrival]:
    """The same for deleted tweets."""
    return _find(DEPARTURES, ids, watching)


def unhidden(arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Those that their readers' muted words do not hide, and so that a page may count."""
    ids: defaultdict[int, defaultdict[Place, set[int]]] = defaultdict(lambda: defaultdict(set))
    for arrival in arrivals:
        ids[arrival.reader_id][_place(arrival)].add(arrival.id)
    gone = {
        (reader.pk, place, id)
        for reader in with_filters(list(ids))
        for place, theirs in ids[reader.pk].items()
        for id in muted_words.hidden(cards(viewer=reader, ids=theirs).values(), place)
    }
    return [one for one in arrivals if (one.reader_id, _place(one), one.id) not in gone]


def _place(arrival: Arrival) -> Place:
    is_public = arrival.stream == PUBLIC or arrival.stream.startswith("#")
    return Place.PUBLIC if is_public else Place.HOME


RETWEETS = f"""
SELECT retweet.id FROM tweets_tweet original, LATERAL (
    SELECT id FROM tweets_tweet
    WHERE retweet_of_id = original.id AND (deleted_at IS NULL OR deleted_at >= original.deleted_at)
    ORDER BY id DESC LIMIT {MOST_RETWEETS_FOLLOWED}
) retweet
WHERE original.id = ANY(%(ids)s::bigint[])
"""


def with_retweets(ids: Collection[int]) -> list[int]:
    """The tweets, and the newest of their retweets that stand, or were deleted with them."""
    return [*ids, *db.column(RETWEETS, {"ids": db.id_array(ids)})]


def _pairs(rule: str, ids: Collection[int], reader_ids: Collection[int]) -> list[tuple[int, ...]]:
    sql = f"""
        SELECT viewer.id, tweet.id FROM unnest(%(readers)s::bigint[]) AS viewer(id), {TWEETS}
        WHERE tweet.id = ANY(%(ids)s::bigint[]) AND {rule}"""
    return db.rows(sql, {"ids": db.id_array(ids), "readers": db.id_array(reader_ids)})


def witnesses(ids: Collection[int], reader_ids: Collection[int]) -> list[tuple[int, ...]]:
    """(reader, tweet) for each deleted tweet that a reader could see. No other may hear."""
    return _pairs(HAS_LOST, ids, reader_ids)


def viewers(ids: Collection[int], reader_ids: Collection[int]) -> list[tuple[int, ...]]:
    """(reader, tweet) for each tweet that a reader may see."""
    return _pairs(MAY_SEE, ids, reader_ids)


def correspondents(ids: Collection[int], reader_ids: Collection[int]) -> set[int]:
    """The readers who wrote or got a direct message among these tweets."""
    return {id for id, _ in _pairs(f"tweet.visibility = 'direct' AND {MAY_SEE}", ids, reader_ids)}
