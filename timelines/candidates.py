"""SQL for the ids that may belong in a timeline. The rules are applied to them afterwards.

Each piece is an array of the first `limit` ids between `low` and `high`, in the order `{order}`.
"""

from timelines.rules import NOT_A_REPLY, NOT_A_RETWEET


def _in_window(column: str) -> str:
    return f"{column} > %(low)s AND {column} < %(high)s ORDER BY {column} {{order}} LIMIT %(limit)s"


def _by_authors(authors: str) -> str:
    # To take `limit` tweets from each would read authors × limit rows. So find each one's first
    # tweet, keep the `limit` best of those, and read no further than the worst one kept.
    return f"""
    WITH leaders AS MATERIALIZED (
        SELECT source.id AS author_id, first.id
        FROM ({authors}) source(id), LATERAL (
            SELECT id FROM tweets_tweet
            WHERE author_id = source.id AND deleted_at IS NULL AND id > %(low)s AND id < %(high)s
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
    ORDER BY tweet.id {{order}} LIMIT %(limit)s"""


GIVEN = "%(ids)s::bigint[]"

GIVEN_AND_PULLED = f"""ARRAY(
    SELECT unnest({GIVEN}) AS id UNION ({_by_authors("SELECT unnest(%(pulled)s::bigint[])")})
    ORDER BY id {{order}} LIMIT %(limit)s)"""

FOLLOWEES_AND_SELF = """
    SELECT followee_id FROM accounts_follow WHERE follower_id = %(account)s
    UNION ALL SELECT %(account)s"""

HOME = f"ARRAY({_by_authors(FOLLOWEES_AND_SELF)})"

MEMBERS = "SELECT account_id FROM accounts_listmember WHERE list_id = %(list)s"

LIST = f"ARRAY({_by_authors(MEMBERS)})"

# ANY and the order by author hold the planner to the index by author. It might otherwise walk
# everyone's tweets by id, which is quick for a busy author and endless for a quiet one.
BY_AUTHOR = """ARRAY(
    SELECT id FROM tweets_tweet WHERE author_id = ANY(ARRAY[%(account)s]) AND deleted_at IS NULL
      AND id > %(low)s AND id < %(high)s
    ORDER BY author_id {order}, id {order} LIMIT %(limit)s)"""

PUBLIC = f"""ARRAY(
    SELECT id FROM tweets_tweet tweet
    WHERE visibility = 'public' AND deleted_at IS NULL AND {NOT_A_RETWEET} AND {NOT_A_REPLY}
      AND {_in_window("id")})"""

TAGGED = (
    f"ARRAY(SELECT tweet_id FROM tweets_tagging WHERE tag = %(tag)s AND {_in_window('tweet_id')})"
)

TAGGED_BY_AUTHOR = f"""ARRAY(
    SELECT tweet_id FROM tweets_tagging JOIN tweets_tweet tweet ON tweet.id = tweet_id
    WHERE tag = %(tag)s AND author_id = %(account)s AND deleted_at IS NULL
      AND {_in_window("tweet_id")})"""
