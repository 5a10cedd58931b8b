"""Lets the packages above act inside the transaction that changes a tweet."""

from collections.abc import Sequence

from django.conf import settings
from django.utils.module_loading import import_string

from tweets.models import Tweet


def changed(tweets: Sequence[Tweet]) -> None:
    """These were posted, imported, edited or deleted, and are given as they now stand."""
    for path in settings.TWEET_CHANGE_HOOKS:
        import_string(path)(tweets)
