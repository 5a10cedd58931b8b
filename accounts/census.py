"""How large and how busy the site is, as it tells apps and crawlers."""

from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.core.cache import cache
from django.db.models import Count, Q, Sum
from django.utils import timezone
from redis import RedisError

from accounts.models import Account
from core.ids import first_id_at

# Counting reads every account, so a larger site keeps its figures for a while.
ALWAYS_FRESH_UP_TO = 1000
KEPT_SECONDS = 1800
KEY = "census:1"


class Census(NamedTuple):
    accounts: int
    tweets: int
    active_month: int
    active_half_year: int


def census() -> Census:
    with suppress(RedisError):
        if kept := cache.get(KEY):
            return Census(*kept)
    local = Account.objects.in_good_standing().filter(domain="")
    counted = Census(
        **local.aggregate(
            accounts=Count("pk"),
            tweets=Sum("tweets_count", default=0),
            active_month=_active(days=30),
            active_half_year=_active(days=180),
        )
    )
    if counted.accounts > ALWAYS_FRESH_UP_TO:
        with suppress(RedisError):
            cache.set(KEY, list(counted), KEPT_SECONDS)
    return counted


def _active(*, days: int) -> Count:
    """Members who signed in or tweeted."""
    since = timezone.now() - timedelta(days=days)
    return Count(
        "user", filter=Q(user__last_login__gt=since) | Q(last_tweet_id__gt=first_id_at(since))
    )
