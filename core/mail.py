"""Mail goes through the outbox, so a slow or absent mail server fails no request."""

from django.core.mail import send_mail

from core.events import emit
from core.models import Event, Lane

MAIL_QUEUED = "mail.queued"


def send_later(*, to: str, subject: str, body: str) -> None:
    payload = {"to": to, "subject": " ".join(subject.split()), "body": body}
    emit(MAIL_QUEUED, lane=Lane.LONG, payload=payload)


def send(event: Event) -> None:
    send_mail(event.payload["subject"], event.payload["body"], None, [event.payload["to"]])
