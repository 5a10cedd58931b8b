"""Why each of a reader's followees is pushed or pulled, and how many pairs are."""

from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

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
        return False, _("FEEDSITE_FANOUT_PLAN is %(plan)s.") % {"plan": "pull"}
    if followers > most:
        words = _("A celebrity: %(followers)s followers, and over %(most)s nobody is pushed to.")
        return False, words % {"followers": f"{followers:,}", "most": f"{most:,}"}
    if not reads:
        return False, _("The reader has no list, having been away. Their next read rebuilds it.")
    if planned_rate is not None:
        return is_pushed, _(
            "The author's plan chose so, at %(tweets)s tweets an hour, and holds for its term. "
            "An hour of pushes costs %(pushing)s µs. "
            "An hour of pulls, at the reader's rate now, costs %(pulling)s µs."
        ) % {
            "tweets": f"{planned_rate * HOUR:,.1f}",
            "pushing": f"{planned_rate * HOUR * push_or_pull.PUSH_COST * 1e6:,.0f}",
            "pulling": f"{reads * push_or_pull.PULL_COST * 1e6:,.0f}",
        }
    if settings.FANOUT_PLAN != "adaptive":
        return True, _("FEEDSITE_FANOUT_PLAN is %(plan)s.") % {"plan": settings.FANOUT_PLAN}
    if push_or_pull.is_worth_planning(tweet_rate=tweet_rate, followers=followers):
        words = _(
            "At %(tweets)s tweets an hour to %(followers)s followers, "
            "the next tweet will start a plan."
        )
    else:
        words = _(
            "At %(tweets)s tweets an hour to %(followers)s followers, "
            "pushing to all costs less than choosing."
        )
    return True, words % {"tweets": f"{tweet_rate * HOUR:,.2f}", "followers": f"{followers:,}"}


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
    return {
        _("Pushed"): pushed,
        _("Pulled, by a plan"): planned,
        _("Pulled by every follower"): famous,
    }
