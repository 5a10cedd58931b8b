"""Why each of a reader's followees is pushed or pulled, and how many pairs are."""

from typing import NamedTuple

from django.conf import settings

from accounts.models import Account
from core import db
from timelines import lists, planning, push_or_pull

HOUR = 3600


class Pair(NamedTuple):
    author: str
    is_pushed: bool
    reason: str


FOLLOWEES = f"""
WITH now AS (SELECT next_id() AS id)
SELECT author.username, author.followers_count, {planning.TWEET_RATE},
       plan.tweet_rate, %(reader)s = ANY(plan.pushed_to)
FROM now, accounts_follow
JOIN accounts_account author ON author.id = followee_id
LEFT JOIN timelines_plan plan
       ON plan.author_id = author.id AND plan.is_ready AND plan.until_id >= (SELECT id FROM now)
WHERE follower_id = %(reader)s
ORDER BY 3 DESC, author.id
"""


def reads_an_hour(reader: Account) -> float:
    """Zero for a reader who has no list."""
    return lists.read_rates([lists.home_key(reader.pk)])[0] * HOUR


def pairs(reader: Account) -> list[Pair]:
    """What will happen to each followee's next tweet, the busiest first."""
    reads = reads_an_hour(reader)
    return [
        Pair(name, *_choice(reads, *facts))
        for name, *facts in db.rows(FOLLOWEES, {"reader": reader.pk})
    ]


def _choice(
    reads: float, followers: int, tweet_rate: float, planned_rate: float | None, is_pushed: bool
) -> tuple[bool, str]:
    most = planning.most_followers_pushed()
    if settings.FANOUT_PLAN == "pull":
        return False, "FEEDSITE_FANOUT_PLAN is pull."
    if followers > most:
        return (
            False,
            f"A celebrity: {followers:,} followers, and over {most:,} nobody is pushed to.",
        )
    if not reads:
        return False, "The reader has no list, having been away. Their next read rebuilds it."
    if planned_rate is not None:
        pulling = reads * push_or_pull.PULL_COST * 1e6
        pushing = planned_rate * HOUR * push_or_pull.PUSH_COST * 1e6
        return is_pushed, (
            f"The author's plan chose so, at {planned_rate * HOUR:,.1f} tweets an hour, and holds "
            f"for its term. An hour of pushes costs {pushing:,.0f} µs. "
            f"An hour of pulls, at the reader's rate now, costs {pulling:,.0f} µs."
        )
    if settings.FANOUT_PLAN != "adaptive":
        return True, f"FEEDSITE_FANOUT_PLAN is {settings.FANOUT_PLAN}."
    pace = f"{tweet_rate * HOUR:,.2f} tweets an hour to {followers:,} followers"
    if push_or_pull.is_worth_planning(tweet_rate=tweet_rate, followers=followers):
        return True, f"At {pace}, the next tweet will start a plan."
    return True, f"At {pace}, pushing to all costs less than choosing."


# A count of every follow would be slow on a large site, where the planner's estimate is close.
PAIRS = """
SELECT CASE WHEN reltuples > 100000 THEN reltuples::bigint
            ELSE (SELECT count(*) FROM accounts_follow) END,
       (SELECT coalesce(sum(greatest(followers_count - pushed_count, 0)), 0)::bigint
        FROM timelines_plan JOIN accounts_account ON id = author_id
        WHERE is_ready AND until_id >= (SELECT next_id()) AND followers_count <= %(most)s),
       (SELECT coalesce(sum(followers_count), 0)::bigint
        FROM timelines_celebrity JOIN accounts_account ON id = author_id
        WHERE followers_count > %(most)s)
FROM pg_class WHERE oid = 'accounts_follow'::regclass
"""


def count_pairs() -> dict[str, int]:
    [(total, planned, famous)] = db.rows(PAIRS, {"most": planning.most_followers_pushed()})
    if settings.FANOUT_PLAN == "pull":
        planned, famous = 0, total
    pushed = max(total - planned - famous, 0)
    return {"Pushed": pushed, "Pulled, by a plan": planned, "Pulled by every follower": famous}
