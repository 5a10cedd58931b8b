"""Brings the marks into line with the log.

A mark is there while any decision for it stands, so of two suspensions, undoing one frees nobody.
"""

from dataclasses import dataclass

from django.db.models import QuerySet

from accounts.actions.relations import lock_accounts
from moderation import marks
from moderation.models import Action, Case, Decision, Flag
from tweets.models import Restriction, Tweet


@dataclass(frozen=True)
class Locked:
    """A case with its tweets, fresh and locked, as is `case.account`."""

    case: Case
    tweets: list[Tweet]


def lock_tweets(ids: list[int]) -> list[Tweet]:
    """Those that are not deleted. What they answer or quote is locked too, for its counts."""
    rows = Tweet.objects.filter(pk__in=ids).values_list("pk", "reply_to", "quote_of", "retweet_of")
    related = Tweet.objects.filter(pk__in={id for row in rows for id in row if id})
    locked = related.order_by("-pk").select_for_update(no_key=True)
    return [tweet for tweet in locked if tweet.pk in ids and not tweet.deleted_at]


def lock(case: Case) -> Locked:
    tweets = lock_tweets(list(case.copies.values_list("tweet_id", flat=True)))
    account = lock_accounts(case.account_id)[case.account_id]
    case = Case.objects.select_for_update(no_key=True).get(pk=case.pk)
    case.account = account
    return Locked(case, tweets)


def standing(**conditions: object) -> QuerySet[Decision]:
    return Decision.objects.filter(undone_at=None, ran_out=False, **conditions)


def outlasting(decision: Decision) -> Decision | None:
    """Once a suspension or a limit is lifted, or its appeal granted: another that keeps it on."""
    if decision.action == Action.GRANT:
        decision = decision.case.appeal.decision
    if decision.action not in (Action.SUSPEND, Action.LIMIT):
        return None
    same = list(standing(account=decision.account_id, action=decision.action))
    return same[0] if same and decision not in same else None


def enforce(locked: Locked, action: str) -> None:
    """Call it when a decision with this action has come to stand, or has stopped standing."""
    account = locked.case.account
    match action:
        case Action.SUSPEND:
            marks.set_suspended(account, standing(account=account, action=action).exists())
        case Action.LIMIT:
            marks.set_limited(account, standing(account=account, action=action).exists())
        case Action.HIDE:
            for tweet in locked.tweets:
                marks.restrict(tweet, _restriction_due(tweet))
        case Action.DISMISS:
            for tweet in locked.tweets:
                if locked.case.tweet_id and tweet.restriction != Restriction.HIDDEN:
                    marks.restrict(tweet, _restriction_due(tweet))


def _restriction_due(tweet: Tweet) -> str:
    if standing(action=Action.HIDE, case__copies__tweet=tweet).exists():
        return Restriction.HIDDEN
    waiting = Flag.objects.filter(mark=Flag.Mark.HELD, case__tweet=tweet, case__closed_at=None)
    return Restriction.HELD if waiting.exists() else ""
