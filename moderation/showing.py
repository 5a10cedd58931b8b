"""Showing one tweet again as it was written, whatever else the decisions on it cover."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import roles
from accounts.actions.relations import lock_accounts
from accounts.models import Account
from core.errors import Refused
from moderation import cases, deciding, enforcing, notices
from moderation.enforcing import Locked
from moderation.models import Action, Case, Copy, Decision, Flag
from tweets.actions import editing
from tweets.models import Restriction, Tweet
from tweets.screening import SITE_WARNING, outcome


@transaction.atomic
def show(*, moderator: Account, tweet: Tweet) -> None:
    """Release it if it is held, show it if it is hidden, and lift the site's warning."""
    roles.check_may_act(moderator, on=tweet.author)
    found = enforcing.lock_tweets([tweet.pk])
    lock_accounts(tweet.author_id)
    if not found or outcome(found[0]) == "published":
        raise Refused(_("It is not held, hidden, or behind the site’s warning."))
    [tweet] = found

    marking = [Flag.Mark.HELD, Flag.Mark.WARNED]
    waiting = Case.objects.filter(tweet=tweet, closed_at=None, flag__mark__in=marking).first()
    if waiting and tweet.restriction != Restriction.HIDDEN:
        deciding.decide(moderator=moderator, case=waiting, action=Action.DISMISS)
        return
    if waiting:
        raise Refused(_("A model’s case about it is waiting in the queue. Decide that first."))

    about = {"kind": Case.Kind.TWEET, "account": tweet.author, "tweet": tweet}
    case = Case.objects.create(closed_at=timezone.now(), **about)
    cases.keep_copy(case, tweet)
    decision = Decision.objects.create(
        case=case, account=tweet.author, action=Action.SHOW, moderator=moderator
    )
    penalised = Decision.objects.filter(undone_at=None).exclude(action=Action.SHOW).values("case")
    Copy.objects.filter(tweet=tweet, case__in=penalised, shown_by=None).update(shown_by=decision)
    _end_empty_hidings(tweet.pk)
    editing.set_site_warning(id=tweet.pk, is_on=False)
    enforcing.enforce(enforcing.lock(tweet.author_id, [case.pk]), [decision])
    notices.tell(decision)


def take_back(locked: Locked, decision: Decision) -> None:
    Copy.objects.filter(shown_by=decision).update(shown_by=None)
    for tweet in locked.tweets.values():
        _end_empty_hidings(tweet.pk)
        if decision.case.copies.filter(text=tweet.text, warning=SITE_WARNING).exists():
            editing.set_site_warning(id=tweet.pk, is_on=True)
    enforcing.enforce(locked, [decision])
    notices.tell(decision, is_lifting=True)


def _end_empty_hidings(tweet_id: int) -> None:
    """A hiding is over once all its tweets are shown again, and back on if one no longer is."""
    covering = Copy.objects.filter(tweet=tweet_id).values("case")
    still_hidden = Copy.objects.filter(case=OuterRef("case"), shown_by=None)
    hidings = Decision.objects.filter(action=Action.HIDE, case__in=covering, undone_at=None)
    hidings.update(ran_out=~Exists(still_hidden))
