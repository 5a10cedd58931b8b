"""Finding accounts, and whatever a pasted address of this site names."""

import re
from contextlib import suppress
from typing import Any

import orjson
from django.conf import settings
from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import search
from accounts.familiar import familiar_followers
from accounts.models import Account
from accounts.queries import get_account_named
from api import about, shapes, statuses
from api.endpoint import Endpoint
from api.formats import ids_in_query, json_response, validated
from core.errors import NotFound
from core.ids import LARGEST_ID, parse_id
from core.paging import ACCOUNTS_PER_PAGE, MOST_ACCOUNTS_PER_PAGE
from tweets.queries import cards

_PROFILE_PATH = re.compile(r"/@(\w+)/?(?:[?#].*)?")
_TWEET_PATH = re.compile(r"/(?:@\w+|tweets)/(\d+)/?(?:[?#].*)?")


class AccountSearchForm(serializers.Serializer[Any]):
    q = serializers.CharField(allow_blank=True, max_length=search.LONGEST_QUERY)
    limit = serializers.IntegerField(min_value=0, default=0)
    offset = serializers.IntegerField(min_value=0, max_value=LARGEST_ID, default=0)
    following = serializers.BooleanField(default=False)


class SearchForm(AccountSearchForm):
    type = serializers.ChoiceField(
        ["accounts", "hashtags", "statuses"], default="", allow_blank=True
    )


class AccountSearch(Endpoint):
    scopes = {"GET": "read:accounts"}

    def get(self, request: Request) -> HttpResponse:
        asked = validated(request, AccountSearchForm)
        return Response(_accounts(self.viewer, asked, usual=ACCOUNTS_PER_PAGE))


class Search(Endpoint):
    scopes = {"GET": "read:search"}
    is_open = True

    def get(self, request: Request) -> HttpResponse:
        asked = validated(request, SearchForm)
        accounts, tweets = [], []
        if asked["type"] in ("", "accounts"):
            accounts = _accounts(self.viewer, asked, usual=ACCOUNTS_PER_PAGE // 2)
        if asked["type"] in ("", "statuses") and not asked["offset"]:
            id = parse_id(_in_address(asked["q"], _TWEET_PATH))
            tweets = list(cards(viewer=self.viewer, ids=[id]).values()) if id else []
        body = b'{"accounts":%b,"statuses":%b,"hashtags":[]}'
        return json_response(body % (orjson.dumps(accounts), statuses.many(tweets)))


def _accounts(viewer: Account | None, asked: dict[str, Any], *, usual: int) -> list[dict[str, Any]]:
    if username := _in_address(asked["q"], _PROFILE_PATH):
        with suppress(NotFound):
            return [shapes.account(get_account_named(viewer=viewer, username=username))][
                asked["offset"] :
            ]
        return []
    start = asked["q"].removeprefix("@")
    username, _, domain = start.partition("@")
    found = search.search(
        viewer=viewer,
        start=username if domain.lower() in ("", settings.SITE_HOST, about.domain()) else start,
        limit=min(asked["limit"] or usual, 2 * usual),
        offset=asked["offset"],
        followed_only=asked["following"],
    )
    return [shapes.account(account) for account in found]


def _in_address(text: str, path: re.Pattern[str]) -> str:
    """What the pattern finds in an address of this site. No other site's is ever fetched."""
    is_ours = text.startswith(settings.SITE_URL)
    match = path.fullmatch(text.removeprefix(settings.SITE_URL)) if is_ours else None
    return match[1] if match else ""


class FamiliarFollowers(Endpoint):
    scopes = {"GET": "read:follows"}

    def get(self, request: Request) -> HttpResponse:
        found = familiar_followers(
            viewer=self.account, ids=ids_in_query(request, most=MOST_ACCOUNTS_PER_PAGE)
        )
        return Response(
            [
                {"id": str(id), "accounts": [shapes.account(account) for account in accounts]}
                for id, accounts in found.items()
            ]
        )
