"""Acting on an account or a tweet that need not be in the queue. It is logged as any case is."""

from datetime import timedelta

from django.db import transaction

from accounts import roles
from accounts.actions.relations import lock_accounts
from accounts.models import Account
from core.errors import NotFound
from moderation import cases, deciding, enforcing, marks, words
from moderation.enforcing import standing
from moderation.models import Action, Case, Note
from tweets.models import Restriction, Tweet


@transaction.atomic
def judge(
    *,
    moderator: Account,
    account: Account,
    action: str,
    reason: str = "",
    lasts: timedelta | None = None,
) -> None:
    is_sign_up = action in (Action.APPROVE, Action.TURN_DOWN)
    kind = Case.Kind.SIGN_UP if is_sign_up else Case.Kind.ACCOUNT
    waiting = Case.objects.filter(kind=kind, account=account, closed_at=None).first()
    case = waiting or cases.open_case(kind, lock_accounts(account.pk)[account.pk])
    deciding.decide(moderator=moderator, case=case, action=action, reason=reason, lasts=lasts)


@transaction.atomic
def restore(*, moderator: Account, account: Account) -> None:
    """Lift every suspension and limit."""
    roles.check_may_act(moderator, on=account)
    for decision in standing(account=account, action__in=[Action.SUSPEND, Action.LIMIT]):
        deciding.undo(moderator=moderator, decision=decision, reopen=False)
    # A mark may be older than the log.
    account = lock_accounts(account.pk)[account.pk]
    marks.set_suspended(account, False)
    marks.set_limited(account, False)


def _lock(tweet: Tweet) -> Tweet:
    for locked in enforcing.lock_tweets([tweet.pk]):
        lock_accounts(locked.author_id)
        return locked
    raise NotFound


@transaction.atomic
def hide(*, moderator: Account, tweet: Tweet, reason: str = "") -> None:
    tweet = _lock(tweet)
    if tweet.restriction != Restriction.HIDDEN:
        case = cases.open_case(Case.Kind.TWEET, tweet.author, tweet)
        cases.keep_copy(case, tweet)
        deciding.decide(moderator=moderator, case=case, action=Action.HIDE, reason=reason)


@transaction.atomic
def show(*, moderator: Account, tweet: Tweet) -> None:
    """Release a held tweet, or show a hidden one again."""
    roles.check_may_act(moderator, on=tweet.author)
    for decision in standing(action=Action.HIDE, case__copies__tweet=tweet).distinct():
        deciding.undo(moderator=moderator, decision=decision, reopen=False)
    tweet = _lock(tweet)
    waiting = Case.objects.filter(tweet=tweet, closed_at=None).first()
    if waiting and tweet.restriction == Restriction.HELD:
        deciding.decide(moderator=moderator, case=waiting, action=Action.DISMISS)
    else:
        marks.restrict(tweet, "")


def add_note(*, moderator: Account, account: Account, text: str) -> None:
    roles.check_may_act(moderator, on=account)
    text = words.checked(text, field="text", longest=words.LONGEST_NOTE, required=True)
    Note.objects.create(account=account, author=moderator, text=text)
