"""What a notification says, on a page, in a push and in an email."""

from collections.abc import Collection
from typing import NamedTuple

from django.conf import settings
from django.utils.text import Truncator

from accounts.models import Account
from notifications import muting
from notifications.models import OFFICIAL, Kind, Notification
from tweets import muted_words
from tweets.models import Tweet
from tweets.queries import load
from tweets.text import text_or_warning

LONGEST_EXCERPT = 140
# Letters can carry any number of marks, and a push holds 4 KB.
MOST_CODE_POINTS = 280

DEEDS: dict[str, str] = {
    Kind.MENTION: "mentioned you",
    Kind.REPLY: "replied to you",
    Kind.MESSAGE: "sent you a message",
    Kind.QUOTE: "quoted your tweet",
    Kind.LIKE: "liked your tweet",
    Kind.RETWEET: "retweeted your tweet",
    Kind.FOLLOW: "followed you",
    Kind.REQUEST: "asked to follow you",
    Kind.POLL: "ran a poll that has ended",
    Kind.TWEET: "tweeted",
    Kind.WARNING: "The moderators have made a decision about you",
    Kind.NOTICE: "The moderators have sent you a notice",
}
OWN_POLL_ENDED = "Your poll has ended"

# What apps call each kind. It is here, below the API, because pushes carry it too.
APP_TYPES: dict[str, str] = {
    Kind.MENTION: "mention",
    Kind.REPLY: "mention",
    Kind.MESSAGE: "mention",
    Kind.QUOTE: "quote",
    Kind.LIKE: "favourite",
    Kind.RETWEET: "reblog",
    Kind.FOLLOW: "follow",
    Kind.REQUEST: "follow_request",
    Kind.POLL: "poll",
    Kind.TWEET: "status",
    Kind.WARNING: "moderation_warning",
    Kind.NOTICE: "moderation_notice",
}


class Summary(NamedTuple):
    actor: Account
    tweet: Tweet | None
    title: str
    excerpt: str
    url: str


def excerpt(tweet: Tweet) -> str:
    text = text_or_warning(tweet.text, tweet.warning)
    return Truncator(" ".join(text.split())).chars(LONGEST_EXCERPT)[:MOST_CODE_POINTS]


def summaries(notifications: Collection[Notification]) -> dict[int, Summary]:
    """For notifications that the caller knows may be shown, less those that muted words hide."""
    actors = Account.objects.in_bulk({n.actor_id for n in notifications})
    tweets = load({n.tweet_id for n in notifications if n.tweet_id})
    caught, found = muting.caught(notifications), {}
    for n in notifications:
        filters = caught.get(n.pk, [])
        if not muted_words.hides(filters):
            summary = _summary(n, actors[n.actor_id], tweets.get(n.tweet_id or 0))
            warning = f"Muted words: {filters[0].title}" if filters else None
            found[n.pk] = summary._replace(excerpt=warning or summary.excerpt)
    return found


def _summary(notification: Notification, actor: Account, tweet: Tweet | None) -> Summary:
    if notification.kind in OFFICIAL:
        url = f"{settings.SITE_URL}/notices"
        return Summary(actor, None, DEEDS[notification.kind], url, url)
    name = " ".join(actor.shown_name.split())[: MOST_CODE_POINTS // 2]
    is_own = actor.pk == notification.recipient_id
    title = OWN_POLL_ENDED if is_own else f"{name} {DEEDS[notification.kind]}"
    path = "/requests" if notification.kind == Kind.REQUEST else (tweet or actor).get_absolute_url()
    return Summary(
        actor, tweet, title, excerpt(tweet) if tweet else str(actor), settings.SITE_URL + path
    )
