from core import live
from core.events import handles
from core.models import Event
from tweets.actions.posting import DELETED, POSTED


@handles(POSTED, name="tweets.announce")
def announce(events: list[Event]) -> None:
    """It need not wait for the fan-out: readers pull a tweet until it has been pushed."""
    live.publish({"type": "posted", "ids": [event.subject_id for event in events]})


@handles(DELETED, name="tweets.announce_deletion")
def announce_deletion(events: list[Event]) -> None:
    live.publish({"type": "deleted", "ids": [event.subject_id for event in events]})
