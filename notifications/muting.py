"""Which notifications their recipients' muted words catch."""

from collections.abc import Collection

from accounts.muted_words.models import Place
from accounts.muted_words.queries import with_filters
from notifications.models import Notification
from tweets import muted_words
from tweets.queries import cards


def caught(notifications: Collection[Notification]) -> dict[int, list[muted_words.Filter]]:
    """The filters that catch each one's tweet, by the notification's id."""
    found = {}
    for reader in with_filters({n.recipient_id for n in notifications}):
        theirs = {n.pk: n.tweet_id for n in notifications if n.recipient_id == reader.pk}
        shown = cards(viewer=reader, ids=filter(None, set(theirs.values())))
        matches = muted_words.matches(shown.values())
        for id, tweet_id in theirs.items():
            if card := shown.get(tweet_id or 0):
                found[id] = muted_words.at(Place.NOTIFICATIONS, muted_words.of(card, matches))
    return found
