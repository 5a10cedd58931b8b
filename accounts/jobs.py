from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.db.models.functions import Now

from accounts.actions.membership import ACCESS_ENDED
from accounts.models import Invite, Mute
from accounts.oauth.server import prune_codes
from core import live
from core.events import handles
from core.models import Event
from core.tasks import periodic


@handles(ACCESS_ENDED, name="accounts.close_sockets")
def close_sockets(events: list[Event]) -> None:
    live.publish({"type": "check_access", "accounts": [event.actor_id for event in events]})


@periodic(every=timedelta(days=1))
def prune_sessions() -> None:
    SessionStore.clear_expired()


@periodic(every=timedelta(days=1))
def prune_invites() -> None:
    Invite.objects.filter(expires_at__lt=Now() - timedelta(days=30)).delete()


@periodic(every=timedelta(days=1))
def prune_mutes() -> None:
    """Not at once: a stored Top feed learns from the row that its mute has ended."""
    Mute.objects.filter(expires_at__lt=Now() - timedelta(days=1)).delete()


periodic(every=timedelta(days=1))(prune_codes)
