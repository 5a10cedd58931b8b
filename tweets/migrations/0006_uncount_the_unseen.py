"""Takes suspended accounts, and held and hidden tweets, out of the counts that hold them."""

from django.db import migrations

SUSPENDED = "(SELECT id FROM accounts_account WHERE suspended_at IS NOT NULL)"
RESTRICTED = "(SELECT id FROM tweets_tweet WHERE restriction <> '')"


def subtract(table: str, count: str, id: str, rows: str = "marked") -> str:
    """The end of a statement that begins by defining `marked`."""
    return f"""UPDATE {table} SET {count} = {count} - lost.number
               FROM (SELECT {id} AS id, count(*) AS number FROM {rows} GROUP BY 1) lost
               WHERE {table}.id = lost.id"""


def mark(table: str, flag: str, where: str) -> str:
    return f"""WITH marked AS (
                   UPDATE {table} SET {flag} = false WHERE {flag} AND {where} RETURNING *) """


# A statement may change a row only once, and these rows are each other's targets.
OPEN_RESPONSES = f"""tweets_tweet
    WHERE counts_as_response AND author_id IN {SUSPENDED} AND deleted_at IS NULL
      AND visibility IN ('public', 'unlisted') AND restriction = ''"""
IN_OWN_COUNT = "deleted_at IS NULL AND visibility <> 'direct'"

STATEMENTS = [
    mark("accounts_follow", "counts_as_follower", f"follower_id IN {SUSPENDED}")
    + subtract("accounts_account", "followers_count", "followee_id"),
    mark("accounts_follow", "counts_as_following", f"followee_id IN {SUSPENDED}")
    + subtract("accounts_account", "following_count", "follower_id"),
    mark("tweets_like", "is_counted", f"account_id IN {SUSPENDED}")
    + subtract("tweets_tweet", "likes_count", "tweet_id"),
    mark("tweets_activity", "is_counted", f"kind = 'share' AND actor_id IN {SUSPENDED}")
    + subtract("tweets_tweet", "shares_count", "tweet_id"),
    mark("tweets_vote", "is_counted", f"account_id IN {SUSPENDED}")
    + """UPDATE tweets_poll SET voters_count = voters_count - lost.voters, tallies = ARRAY(
             SELECT votes - cardinality(array_positions(lost.choices, (place - 1)::smallint))
             FROM unnest(tallies) WITH ORDINALITY tally(votes, place) ORDER BY place)
         FROM (SELECT poll_id, count(DISTINCT id) AS voters, array_agg(choice) AS choices
               FROM marked, unnest(choices) choice GROUP BY poll_id) lost
         WHERE tweet_id = lost.poll_id""",
    subtract("tweets_tweet", "replies_count", "reply_to_id", OPEN_RESPONSES),
    subtract("tweets_tweet", "retweets_count", "retweet_of_id", OPEN_RESPONSES),
    subtract("tweets_tweet", "quotes_count", "quote_of_id", OPEN_RESPONSES),
    f"""UPDATE tweets_tweet SET counts_as_response = false
        WHERE author_id IN {SUSPENDED} AND deleted_at IS NULL""",
    *(
        mark("tweets_tweet", "counts_for_author", f"{IN_OWN_COUNT} AND {unseen}")
        + subtract("accounts_account", "tweets_count", "author_id")
        for unseen in (
            "restriction <> ''",
            f"retweet_of_id IN {RESTRICTED}",
            f"retweet_of_id IN (SELECT id FROM tweets_tweet WHERE author_id IN {SUSPENDED})",
        )
    ),
]


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_private_accounts_and_counted_follows"),
        ("tweets", "0005_counted_rows"),
    ]
    operations = [migrations.RunSQL(tuple(STATEMENTS))]
