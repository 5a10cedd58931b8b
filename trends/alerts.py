"""Tells admins of a disaster."""

from django.conf import settings

from accounts.models import User
from core import mail
from trends.models import Happening
from trends.usual import HOUR

MOST_MAILED_IN_AN_HOUR = 3  # one disaster can make many events. The admin's pages show them all


def tell_admins(event: Happening) -> None:
    alerted = Happening.objects.filter(alerted=True, seen__gt=event.seen - HOUR)
    if alerted.filter(started__gt=event.started - HOUR).count() > MOST_MAILED_IN_AN_HOUR:
        return
    body = (
        f"{event.authors} people are tweeting about what may be a disaster: {event.title}.\n"
        f"It began at {event.started_at:%H:%M} UTC on {event.started_at:%d %B}. "
        "A program judged this from their words, and may be wrong.\n\n"
        f"Read the tweets: {settings.SITE_URL}{event.get_absolute_url()}\n"
        f"Hide the event: {settings.SITE_URL}/admin/trends/happening/\n"
    )
    for user in User.objects.filter(is_staff=True, is_active=True).exclude(email=""):
        if user.has_perm("trends.change_happening"):
            mail.send_later(to=user.email, subject=f"Possible disaster: {event.title}", body=body)
