"""Takes what nobody may see out of the counts, and puts it back when it is seen again.

A suspension touches as many counts as the account has follows, likes and tweets, so a job walks
those rows a slice at a time. Each row says whether a count holds it. A slice locks the counts,
then asks what is true now, and moves a count only for a row whose answer changes. So it may run
twice, late, or beside the walk of its own undo, and whoever deletes a row meanwhile knows
whether to subtract it.
"""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models.functions import Coalesce

from accounts.actions import follow_counts
from core import db
from tweets.actions.counting import add_to_counts, count_responses, lock_tweets, recount_authors
from tweets.models import Activity, Like, Poll, Tweet, Vote

SLICE = 500


def _flip(table: str, flag: str, actor: str, ids: Collection[int]) -> list[tuple[int, int]]:
    """Make each row's flag say that its actor is not suspended. Gives (id, 1 or -1) if it moved."""
    sql = f"""UPDATE {table} SET {flag} = NOT {flag}
              WHERE id = ANY(%(ids)s::bigint[]) AND {flag} <> (
                  SELECT suspended_at IS NULL FROM accounts_account WHERE id = {actor})
              RETURNING id, CASE WHEN {flag} THEN 1 ELSE -1 END"""
    return db.rows(sql, {"ids": db.id_array(ids)})


def _reactions(model: type[Like | Activity], actor: str, count: str, ids: Collection[int]) -> None:
    tweet_ids = dict(model.objects.filter(pk__in=ids).values_list("pk", "tweet"))
    lock_tweets(tweet_ids.values())
    flipped = _flip(model._meta.db_table, "is_counted", actor, ids)
    for change in (1, -1):
        add_to_counts(count, [tweet_ids[id] for id, moved in flipped if moved == change], change)


def _votes(ids: Collection[int]) -> None:
    votes = Vote.objects.in_bulk(ids)
    lock_tweets(vote.poll_id for vote in votes.values())
    for id, change in _flip("tweets_vote", "is_counted", "account_id", ids):
        poll, chosen = Poll.objects.get(pk=votes[id].poll_id), votes[id].choices
        poll.tallies = [n + change * (option in chosen) for option, n in enumerate(poll.tallies)]
        poll.voters_count += change
        poll.save(update_fields=["tallies", "voters_count"])


def _tweets(ids: Collection[int]) -> None:
    given = Tweet.objects.filter(pk__in=ids, deleted_at=None)
    # A retweet is guarded by its original's lock. Taking its own first deadlocks with an undo.
    linked = given.values_list(Coalesce("retweet_of", "pk"), "reply_to", "quote_of")
    lock_tweets(id for row in linked for id in row)
    tweets = given.defer("text", "entities").in_bulk()
    flipped = dict(_flip("tweets_tweet", "counts_as_response", "author_id", tweets))
    for id in flipped:
        tweets[id].counts_as_response = True  # before the flip or after it
    for change in (1, -1):
        count_responses([tweets[id] for id in flipped if flipped[id] == change], change)
    recount_authors(tweets)


class Part(NamedTuple):
    """`rows` gives a place and an id for each row, in that order, from the last that was done."""

    rows: str
    recount: Callable[[Collection[int]], None]


def _walk(rows: str, place: str) -> str:
    return f"SELECT {place}, id FROM {rows} AND {place} > %(place)s ORDER BY {place}"


def _retweets_of(originals: str) -> str:
    # A tweet without retweets gives a row too, so that a slice reads a bounded number of tweets.
    return f"""
        SELECT original.id, coalesce(retweet.id, 0) FROM (
            SELECT id FROM tweets_tweet WHERE {originals} AND deleted_at IS NULL AND id >= %(place)s
            ORDER BY id LIMIT %(most)s
        ) original LEFT JOIN LATERAL (
            SELECT id FROM tweets_tweet WHERE retweet_of_id = original.id
               AND id > CASE WHEN original.id = %(place)s THEN %(id)s ELSE 0 END
            ORDER BY id LIMIT %(most)s
        ) retweet ON true ORDER BY 1, 2"""


# Waiting events hold these names.
OF_AN_ACCOUNT = {
    "followees": Part(
        _walk("accounts_follow WHERE follower_id = %(of)s", "followee_id"), follow_counts.recount
    ),
    "tweets": Part(
        _walk("tweets_tweet WHERE author_id = %(of)s AND deleted_at IS NULL", "tweets_tweet.id"),
        _tweets,
    ),
    "likes": Part(
        _walk("tweets_like WHERE account_id = %(of)s", "tweet_id"),
        lambda ids: _reactions(Like, "account_id", "likes_count", ids),
    ),
    "shares": Part(
        _walk("tweets_activity WHERE actor_id = %(of)s AND kind = 'share'", "tweet_id"),
        lambda ids: _reactions(Activity, "actor_id", "shares_count", ids),
    ),
    "votes": Part(_walk("tweets_vote WHERE account_id = %(of)s", "poll_id"), _votes),
    # As an array, the followee is part of the order, which keeps the planner on its index.
    "followers": Part(
        """SELECT id, id FROM accounts_follow
           WHERE followee_id = ANY(ARRAY[%(of)s]) AND id > %(place)s
           ORDER BY followee_id, accounts_follow.id""",
        follow_counts.recount,
    ),
    "retweets": Part(_retweets_of("author_id = %(of)s"), _tweets),
}
OF_A_TWEET = {"retweets": Part(_retweets_of("id = %(of)s"), _tweets)}


def advance(parts: dict[str, Part], of: int, progress: dict[str, Any]) -> bool:
    """Go on until a slice is full, and say whether there is more. It updates `progress`."""
    for name, part in parts.items():
        if (last := progress.get(name, (0, 0))) == "done":
            continue
        params = {"of": of, "place": last[0], "id": last[1], "most": SLICE}
        with transaction.atomic():
            if rows := db.rows(f"{part.rows} LIMIT %(most)s", params):
                part.recount([id for _, id in rows])
        if len(rows) == SLICE:
            progress[name] = rows[-1]
            return True
        progress[name] = "done"
    return False
