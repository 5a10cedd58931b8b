"""Rule 1: who may see a tweet. Every way of reading asks this module.

The rule is SQL, so that a list is filtered in the statement that reads it. Its pieces speak of the
tables in `TWEETS` and of `viewer.id`, which is 0 for someone who is not signed in. A statement
supplies `viewer` as one row to ask for one person, or as many to ask for them all at once.
"""

from accounts.endings import IN_FORCE_SQL

ANONYMOUS = 0

# `tweet` may be a retweet. `original` is what it retweets, and is all nulls otherwise.
TWEETS = """
tweets_tweet tweet
JOIN accounts_account author ON author.id = tweet.author_id
LEFT JOIN tweets_tweet original ON original.id = tweet.retweet_of_id
LEFT JOIN accounts_account original_author ON original_author.id = original.author_id
"""


def _probe(rows: str) -> str:
    # Given EXISTS, the planner reads all of the viewer's rows first, which may be thousands.
    return f"(SELECT true FROM {rows}) IS NOT NULL"


def follows(account: str) -> str:
    return _probe(f"accounts_follow WHERE follower_id = viewer.id AND followee_id = {account}")


def mutes(account: str) -> str:
    return f"""EXISTS (SELECT FROM accounts_mute
        WHERE account_id = viewer.id AND target_id = {account} AND {IN_FORCE_SQL})"""


def mutes_notifications_from(account: str) -> str:
    return mutes(f"{account} AND hides_notifications")


def blocks(account: str) -> str:
    return f"""EXISTS (
        SELECT FROM accounts_block WHERE account_id = viewer.id AND target_id = {account})"""


def _is_blocked_by(account: str) -> str:
    # The first part is decided once for a statement, and for most people settles it.
    by_anyone = "accounts_block WHERE target_id = viewer.id"
    by_this_one = _probe(f"{by_anyone} AND account_id = {account}")
    return f"(EXISTS (SELECT FROM {by_anyone}) AND {by_this_one})"


def _in_audience(tweet: str, author: str, *, marks: bool = True, blocking: bool = True) -> str:
    across_a_block = f"{blocks(f'{tweet}.author_id')} OR {_is_blocked_by(f'{tweet}.author_id')}"
    return f"""CASE
        WHEN {marks} AND {author}.suspended_at IS NOT NULL THEN false
        WHEN {tweet}.author_id = viewer.id THEN true
        WHEN {marks} AND {tweet}.restriction <> '' THEN false
        WHEN viewer.id = {ANONYMOUS} THEN {tweet}.visibility IN ('public', 'unlisted')
            AND NOT EXISTS (SELECT FROM core_site WHERE members_only)
        WHEN {blocking} AND ({across_a_block}) THEN false
        WHEN {tweet}.visibility IN ('public', 'unlisted') THEN true
        WHEN viewer.id = ANY({tweet}.mentioned_ids) THEN true
        ELSE {tweet}.visibility = 'private' AND {follows(f"{tweet}.author_id")}
    END"""


# Would the viewer see it, if it is or were not deleted?
IN_AUDIENCE = f"""{_in_audience("tweet", "author")}
    AND (tweet.retweet_of_id IS NULL OR {_in_audience("original", "original_author")})"""

MAY_SEE = f"tweet.deleted_at IS NULL AND original.deleted_at IS NULL AND {IN_AUDIENCE}"

# Who is told that it has gone: deleted, or taken from them by a moderator.
HAS_LOST = f"""CASE WHEN coalesce(tweet.deleted_at, original.deleted_at) IS NOT NULL
    THEN {IN_AUDIENCE}
    ELSE NOT ({IN_AUDIENCE}) AND {_in_audience("tweet", "author", marks=False)} AND (
        tweet.retweet_of_id IS NULL OR {_in_audience("original", "original_author", marks=False)})
END"""

# A block must not shield anyone from a report. This is no leave to show the tweet.
MAY_REPORT = f"tweet.deleted_at IS NULL AND {_in_audience('tweet', 'author', blocking=False)}"

# May it appear where strangers browse? A limited account's public tweets act as unlisted.
IS_LISTED = "tweet.visibility = 'public' AND author.limited_at IS NULL"

# These two are about the tweet that a row shows, for a viewer who may see it.
QUOTE_POLICY = """CASE
    WHEN coalesce(original.visibility, tweet.visibility) IN ('public', 'unlisted')
    THEN coalesce(original.quote_policy, tweet.quote_policy) ELSE 'nobody' END"""

MAY_QUOTE = f"""CASE
    WHEN viewer.id = {ANONYMOUS} THEN false
    WHEN coalesce(original.author_id, tweet.author_id) = viewer.id
    THEN coalesce(original.visibility, tweet.visibility) IN ('public', 'unlisted')
     AND coalesce(original.restriction, tweet.restriction) = ''
    ELSE CASE {QUOTE_POLICY} WHEN 'public' THEN true WHEN 'nobody' THEN false
         ELSE {follows("coalesce(original.author_id, tweet.author_id)")} END
END"""


def is_open(id: str) -> str:
    """`Tweet.is_open`, for the tweet with this id."""
    return f"""(SELECT visibility IN ('public', 'unlisted') AND restriction = ''
                FROM tweets_tweet WHERE id = {id})"""
