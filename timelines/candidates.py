"""Ids that may belong in a timeline, from SQL. The rules are applied to them afterwards."""

from core import db
from core.paging import Window
from timelines.jobs import FAN_OUT
from timelines.rules import NOT_A_REPLY, NOT_A_RETWEET

IN_WINDOW = "{0} > %(low)s AND {0} < %(high)s"


def _ids(sql: str, window: Window, **params: int | str) -> list[int]:
    bounds = {"low": window.low, "high": window.high, "limit": window.limit}
    return db.column(sql.replace("{order}", window.order), bounds | params)


# Taking `limit` tweets from every followee would read followees × limit rows. So find each one's
# first tweet, keep the `limit` best of those, and read no further than the worst one kept.
HOME = f"""
WITH leaders AS MATERIALIZED (
    SELECT source.id AS author_id, first.id
    FROM (SELECT followee_id AS id FROM accounts_follow WHERE follower_id = %(reader)s
          UNION ALL SELECT %(reader)s) source,
    LATERAL (
        SELECT id FROM tweets_tweet
        WHERE author_id = source.id AND deleted_at IS NULL AND {IN_WINDOW.format("id")}
        ORDER BY id {{order}} LIMIT 1
    ) first
    ORDER BY first.id {{order}} LIMIT %(limit)s
), reach AS MATERIALIZED (
    SELECT CASE WHEN count(*) < %(limit)s THEN %(low)s + 1 ELSE min(id) END AS lowest,
           CASE WHEN count(*) < %(limit)s THEN %(high)s - 1 ELSE max(id) END AS highest
    FROM leaders
)
SELECT tweet.id FROM leaders, reach, LATERAL (
    SELECT id FROM tweets_tweet
    WHERE author_id = leaders.author_id AND deleted_at IS NULL
      AND id BETWEEN reach.lowest AND reach.highest
    ORDER BY id {{order}} LIMIT %(limit)s
) tweet
ORDER BY tweet.id {{order}} LIMIT %(limit)s
"""


def home(reader_id: int, window: Window) -> list[int]:
    return _ids(HOME, window, reader=reader_id)


BY_AUTHOR = f"""
SELECT id FROM tweets_tweet
WHERE author_id = %(author)s AND deleted_at IS NULL AND {IN_WINDOW.format("id")}
ORDER BY author_id {{order}}, id {{order}} LIMIT %(limit)s
"""


def by_author(author_id: int, window: Window) -> list[int]:
    return _ids(BY_AUTHOR, window, author=author_id)


PUBLIC = f"""
SELECT id FROM tweets_tweet tweet
WHERE visibility = 'public' AND deleted_at IS NULL AND {NOT_A_RETWEET} AND {NOT_A_REPLY}
  AND {IN_WINDOW.format("id")}
ORDER BY id {{order}} LIMIT %(limit)s
"""


def public(window: Window) -> list[int]:
    return _ids(PUBLIC, window)


TAGGED = f"""
SELECT tweet_id FROM tweets_tagging WHERE tag = %(tag)s AND {IN_WINDOW.format("tweet_id")}
ORDER BY tweet_id {{order}} LIMIT %(limit)s
"""


def tagged(tag: str, window: Window) -> list[int]:
    return _ids(TAGGED, window, tag=tag)


TAGGED_BY_AUTHOR = f"""
SELECT tweet_id FROM tweets_tagging JOIN tweets_tweet tweet ON tweet.id = tweet_id
WHERE tag = %(tag)s AND author_id = %(author)s AND deleted_at IS NULL
  AND {IN_WINDOW.format("tweet_id")}
ORDER BY tweet_id {{order}} LIMIT %(limit)s
"""


def tagged_by_author(tag: str, author_id: int, window: Window) -> list[int]:
    return _ids(TAGGED_BY_AUTHOR, window, tag=tag, author=author_id)


WAITING_FOR_HOME = f"""
SELECT account.timeline_version, ARRAY(
    SELECT subject_id FROM core_event
    WHERE handler = '{FAN_OUT}' AND (actor_id = account.id OR EXISTS (
        SELECT FROM accounts_follow WHERE follower_id = account.id AND followee_id = actor_id)))
FROM accounts_account account WHERE id = %(id)s
"""

WAITING_FOR_PROFILE = f"""
SELECT account.timeline_version, ARRAY(
    SELECT subject_id FROM core_event WHERE handler = '{FAN_OUT}' AND actor_id = account.id)
FROM accounts_account account WHERE id = %(id)s
"""
