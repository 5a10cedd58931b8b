"""Deciding a case, and taking a decision back."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import endings, roles
from accounts.models import Account
from core.errors import Refused
from moderation import enforcing, notices, sign_ups, verdicts, words
from moderation.enforcing import Locked, standing
from moderation.models import PENALTIES, Action, Case, Decision, Flag, Report
from tweets.models import Restriction


def flag_of(case: Case) -> Flag | None:
    return getattr(case, "flag", None)


def fitting(case: Case) -> list[Action]:
    """The actions that make sense for a case."""
    if case.kind == Case.Kind.APPEAL:
        return [Action.GRANT, Action.REJECT]
    if case.kind == Case.Kind.SIGN_UP:
        return [Action.APPROVE, Action.TURN_DOWN]
    flag = flag_of(case)
    can_keep = flag is not None and flag.mark in (Flag.Mark.WARNED, Flag.Mark.BOT)
    keeping, hiding = [Action.UPHOLD] * can_keep, [Action.HIDE] * bool(case.copies.all())
    return [Action.DISMISS, *keeping, *hiding, Action.WARN, Action.LIMIT, Action.SUSPEND]


def remaining(case: Case) -> list[Action]:
    """What can still be done: anything while it is undecided, and after a penalty, another."""
    taken = {decision.action for decision in case.decisions.all() if not decision.undone_at}
    if not taken:
        return fitting(case)
    if not taken <= {*PENALTIES, Action.UPHOLD}:
        return []
    return [action for action in fitting(case) if action in PENALTIES and action not in taken]


def usual_reason(case: Case) -> str:
    """What the person is told if the moderator writes nothing. Never a reporter's own words."""
    reports = case.reports.all()
    if rules := dict.fromkeys(rule for report in reports for rule in report.rules.values()):
        return (_("It breaks the site’s rules: %(rules)s") % {"rules": " ".join(rules)})[
            : words.LONGEST_REASON
        ]
    if case.kind == Case.Kind.BOT:
        return _("The account seems to be automated, and does not say so.")
    if flag_of(case):
        return _("A moderator found it offensive.")
    if {report.category for report in reports} == {Report.Category.SPAM}:
        return _("A moderator found it to be spam.")
    return _("A moderator found that it does not belong on this site.")


@transaction.atomic
def decide(
    *,
    moderator: Account,
    case: Case,
    action: str,
    reason: str = "",
    lasts: timedelta | None = None,
    further: bool = False,
) -> Decision:
    """`lasts` is for a suspension. `further` says that the moderator knows the case is closed."""
    reason = words.checked(reason, field="reason", longest=words.LONGEST_REASON)
    original = enforcing.lock(case.appeal.decision.case) if case.kind == Case.Kind.APPEAL else None
    locked = enforcing.lock(case)
    case = locked.case
    roles.check_may_act(moderator, on=case.account)
    if case.closed_at and not further:
        raise Refused(_("This has been decided already."))
    if action not in remaining(case):
        raise Refused(_("That action does not fit this case."))
    if case.account == moderator and action in (Action.SUSPEND, Action.LIMIT):
        raise Refused(_("You cannot suspend yourself, or limit yourself."))

    is_first = not case.decisions.filter(undone_at=None).exists()
    case.closed_at = case.closed_at or timezone.now()
    case.save(update_fields=["closed_at"])
    decision = _log(moderator, case, action, reason, lasts)
    if original:
        if action == Action.GRANT:
            _overturn(moderator, original, case.appeal.decision)
        notices.tell(decision)
    elif case.kind == Case.Kind.SIGN_UP:
        sign_ups.carry_out(case.account, action)
    else:
        _carry_out(moderator, locked, decision)
        if is_first:
            notices.tell_reporters(decision)
    return decision


def _log(
    moderator: Account, case: Case, action: str, reason: str, lasts: timedelta | None = None
) -> Decision:
    seconds = int(lasts.total_seconds()) if lasts and action == Action.SUSPEND else 0
    return Decision.objects.create(
        case=case,
        account=case.account,
        action=action,
        moderator=moderator,
        reason=reason or (usual_reason(case) if action in PENALTIES else ""),
        until=endings.after(seconds, field="lasts"),
    )


def _carry_out(moderator: Account, locked: Locked, decision: Decision) -> None:
    case, action = locked.case, decision.action
    is_held = case.tweet_id and any(t.restriction == Restriction.HELD for t in locked.tweets)
    if is_held and action not in (Action.DISMISS, Action.HIDE):
        # The case is closed, so nobody would ever release it.
        notices.tell(_log(moderator, case, Action.HIDE, decision.reason))
        enforcing.enforce(locked, Action.HIDE)
    enforcing.enforce(locked, action)
    verdicts.record(case, action != Action.DISMISS)
    if action in PENALTIES or is_held:
        notices.tell(decision)


def _overturn(moderator: Account, locked: Locked, decision: Decision) -> None:
    _strike(moderator, decision)
    enforcing.enforce(locked, decision.action)
    if not locked.case.decisions.filter(undone_at=None).exists():
        verdicts.record(locked.case, False)


def _strike(moderator: Account, decision: Decision) -> None:
    decision.undone_at, decision.undone_by = timezone.now(), moderator
    decision.save(update_fields=["undone_at", "undone_by"])


@transaction.atomic
def undo(*, moderator: Account, decision: Decision, reopen: bool = True) -> None:
    """With `reopen`, a case that is left with no decision goes back to the queue."""
    case = decision.case
    original = enforcing.lock(case.appeal.decision.case) if case.kind == Case.Kind.APPEAL else None
    locked = enforcing.lock(case)
    case = locked.case
    decision.refresh_from_db()
    roles.check_may_act(moderator, on=case.account)
    if not decision.can_be_undone:
        raise Refused(_("This was undone already, or cannot be."))
    if appeal := Case.objects.filter(appeal__decision=decision, closed_at=None).first():
        decide(moderator=moderator, case=appeal, action=Action.GRANT)
        return

    _strike(moderator, decision)
    if case.kind == Case.Kind.SIGN_UP:
        sign_ups.take_back(case.account, decision.action)
    is_undecided = not case.decisions.filter(undone_at=None).exists()
    if original:
        if decision.action == Action.GRANT:
            _reinstate(original, case.appeal.decision)
        if not case.appeal.decision.undone_at:
            _reopen(case)
        return
    if is_undecided and reopen:
        verdicts.record(case, None)
        if _can_reopen(case):
            _reopen(case)
    elif is_undecided and decision.action == Action.HIDE:
        verdicts.record(case, False)
    elif is_undecided:
        verdicts.forget_labels(case)  # a penalty that is lifted early may have been deserved
    enforcing.enforce(locked, decision.action)
    if decision.action in PENALTIES and not decision.ran_out:
        notices.tell(decision, is_lifting=True)


def _reinstate(locked: Locked, decision: Decision) -> None:
    if locked.case.closed_at is None:
        raise Refused(_("The case that was appealed is back in the queue. Decide it there."))
    decision.undone_at = decision.undone_by = None
    decision.ran_out = decision.until is not None and decision.until <= timezone.now()
    decision.save()
    enforcing.enforce(locked, decision.action)
    verdicts.record(locked.case, True)
    if decision.stands:
        notices.tell(decision)


def _can_reopen(case: Case) -> bool:
    """Not if nobody asked for it, or if a newer case about the same thing is waiting."""
    same = {"kind": case.kind, "account": case.account, "tweet_id": case.tweet_id}
    is_asked_for = case.kind == Case.Kind.SIGN_UP or bool(flag_of(case)) or case.reports.exists()
    return is_asked_for and not Case.objects.filter(closed_at=None, **same).exists()


def _reopen(case: Case) -> None:
    case.closed_at = None
    case.save(update_fields=["closed_at"])


def end_suspensions() -> None:
    for due in standing(until__lte=timezone.now()).select_related("case"):
        with transaction.atomic():
            locked = enforcing.lock(due.case)
            if standing(pk=due.pk).update(ran_out=True):
                enforcing.enforce(locked, Action.SUSPEND)
                notices.tell(due, is_lifting=True)
