"""What a pasted address of this site names. No other site's is ever fetched."""

import re
from contextlib import suppress

from django.conf import settings

from accounts.models import Account
from accounts.queries import get_account_named
from core.errors import NotFound
from core.ids import parse_id
from tweets.queries import Card, cards

_PROFILE_PATH = re.compile(r"/@(\w+)/?(?:[?#].*)?")
_TWEET_PATH = re.compile(r"/(?:@\w+|tweets)/(\d+)/?(?:[?#].*)?")


def is_ours(text: str) -> bool:
    """Is it the address of a profile or a tweet, whether or not that exists?"""
    return bool(_named(text, _PROFILE_PATH) or _named(text, _TWEET_PATH))


def profiles_at(*, viewer: Account | None, address: str) -> list[Account]:
    if username := _named(address, _PROFILE_PATH):
        with suppress(NotFound):
            return [get_account_named(viewer=viewer, username=username)]
    return []


def tweets_at(*, viewer: Account | None, address: str) -> list[Card]:
    id = parse_id(_named(address, _TWEET_PATH))
    return list(cards(viewer=viewer, ids=[id]).values()) if id else []


def _named(text: str, path: re.Pattern[str]) -> str:
    is_here = text.startswith(settings.SITE_URL)
    match = path.fullmatch(text.removeprefix(settings.SITE_URL)) if is_here else None
    return match[1] if match else ""
