from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts.actions.membership import APPLIED
from accounts.actions.relations import lock_accounts
from core import live
from core.events import handles
from core.models import Event, Lane
from core.tasks import periodic
from moderation import alerts, cases, deciding, marks, notices, severity
from moderation.bots import jobs as bot_jobs  # noqa: F401
from moderation.enforcing import standing
from moderation.models import Action, Case, Picture
from moderation.offensive import jobs  # noqa: F401  (registers its handlers)
from notifications import store
from notifications.models import Notification
from tweets.models import Tweet

CASES_KEPT = timedelta(days=365)
PICTURES_KEPT = timedelta(days=90)
MOST_TAKEN_OFF_PAGES = 40
MOST_RECOUNTED = 10_000


@handles(APPLIED, name="moderation.queue_sign_up")
def queue_sign_ups(events: list[Event]) -> None:
    for event in events:
        with transaction.atomic():
            account = lock_accounts(event.actor_id)[event.actor_id]
            if account.user_id and not account.approved:
                case = cases.open_case(Case.Kind.SIGN_UP, account)
                Case.objects.filter(pk=case.pk).update(severity=severity.OF_SIGN_UP)


@handles(cases.OPENED, name="moderation.alert")
def alert(events: list[Event]) -> None:
    alerts.mail_moderators()


@handles(notices.GIVEN, name="moderation.notify")
def notify(events: list[Event]) -> None:
    notices.notify([id for event in events for id in event.payload["ids"]])


@handles(marks.CHANGED, name="moderation.announce")
def announce(events: list[Event]) -> None:
    """Open pages and streams drop the tweets that their readers have lost, and badges recount."""
    for event in events:
        if event.actor_id:
            shown = Tweet.objects.filter(author_id=event.actor_id, deleted_at=None, restriction="")
            ids = list(shown.order_by("-pk").values_list("pk", flat=True)[:MOST_TAKEN_OFF_PAGES])
            told = Notification.objects.filter(actor_id=event.actor_id)
        else:
            ids, told = [event.subject_id], Notification.objects.filter(tweet_id=event.subject_id)
        live.publish({"type": "deleted", "ids": ids})
        store.announce(set(told.values_list("recipient_id", flat=True).distinct()[:MOST_RECOUNTED]))


periodic(every=timedelta(minutes=1), lane=Lane.OTHER)(deciding.end_suspensions)
periodic(every=timedelta(minutes=15))(alerts.mail_moderators)


@periodic(every=timedelta(days=1))
@transaction.atomic
def prune_cases() -> None:
    """A case stays while a mark rests on it. An appeal goes with the case that it is about."""
    now = timezone.now()
    Picture.objects.filter(case__closed_at__lt=now - PICTURES_KEPT).delete()
    marking = standing(action__in=[Action.HIDE, Action.LIMIT, Action.SUSPEND])
    appealed = Case.objects.filter(kind=Case.Kind.APPEAL).exclude(closed_at__lt=now - CASES_KEPT)
    old = (
        Case.objects.filter(closed_at__lt=now - CASES_KEPT)
        .exclude(kind=Case.Kind.APPEAL)
        .exclude(kind=Case.Kind.BOT, flag__upheld=True)
        .exclude(decisions__in=marking)
        .exclude(decisions__appeal__case__in=appealed)
    )
    ids = list(old.values_list("pk", flat=True))
    Case.objects.filter(appeal__decision__case__in=ids).delete()
    Case.objects.filter(pk__in=ids).delete()
