from collections.abc import Callable

import orjson
from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Account
from api import forms, statuses
from api.endpoint import Endpoint, id_in_path
from api.formats import json_response, validated
from api.views.accounts import accounts_response
from core.paging import Page, account_window
from tweets import threads
from tweets.actions import posting, reactions
from tweets.queries import get_card, tweet_of


def status_response(viewer: Account | None, id: int) -> HttpResponse:
    return json_response(statuses.one(get_card(viewer=viewer, id=id)))


class NewStatus(Endpoint):
    scopes = {"POST": "write:statuses"}

    def post(self, request: Request) -> HttpResponse:
        given = validated(request, forms.NewStatus)
        tweet = posting.post(
            author=self.account,
            text=given.get("status", ""),
            visibility=given.get("visibility"),
            reply_to_id=given.get("in_reply_to_id"),
            language=given.get("language"),
        )
        return status_response(self.account, tweet.pk)


class OneStatus(Endpoint):
    scopes = {"GET": "read:statuses", "DELETE": "write:statuses"}
    is_open = True

    def get(self, request: Request, id: str) -> HttpResponse:
        return status_response(self.viewer, id_in_path(id))

    def delete(self, request: Request, id: str) -> HttpResponse:
        card = get_card(viewer=self.account, id=id_in_path(id))
        # Apps offer "delete and redraft", for which they need the text as it was typed.
        status = orjson.loads(statuses.one(card)) | {"text": tweet_of(card).text}
        posting.delete(account=self.account, id=card.id)
        return Response(status)


class Context(Endpoint):
    scopes = {"GET": "read:statuses"}
    is_open = True

    def get(self, request: Request, id: str) -> HttpResponse:
        card = get_card(viewer=self.viewer, id=id_in_path(id))
        above = threads.ancestors(viewer=self.viewer, id=card.id, most=threads.LARGEST_CONTEXT)
        below = threads.descendants(viewer=self.viewer, id=card.id)
        body = b'{"ancestors":%b,"descendants":%b}'
        return json_response(body % (statuses.many([c for c in above if c]), statuses.many(below)))


class Reblog(Endpoint):
    scopes = {"POST": "write:statuses"}

    def post(self, request: Request, id: str) -> HttpResponse:
        visibility = validated(request, forms.Reblog)["visibility"]
        retweet = posting.retweet(account=self.account, id=id_in_path(id), visibility=visibility)
        return status_response(self.account, retweet.pk)


class React(Endpoint):
    """Runs an action on a tweet, and answers with the tweet as it then stands."""

    scopes = {"POST": "write:favourites"}

    def post(self, request: Request, id: str, action: Callable[..., int]) -> HttpResponse:
        return status_response(self.account, action(account=self.account, id=id_in_path(id)))


class Share(Endpoint):
    scopes = {"POST": "write:statuses"}

    def post(self, request: Request, id: str) -> HttpResponse:
        shared_id = reactions.share(account=self.account, id=id_in_path(id))
        status = orjson.loads(statuses.one(get_card(viewer=self.account, id=shared_id)))
        return Response(status | {"share_url": status["url"]})


class Reactors(Endpoint):
    """Who liked a tweet, or who retweeted it."""

    scopes = {"GET": "read:accounts"}
    is_open = True

    def get(self, request: Request, id: str, query: Callable[..., Page[Account]]) -> HttpResponse:
        card = get_card(viewer=self.viewer, id=id_in_path(id))
        window = account_window(request.query_params)
        return accounts_response(request, query(viewer=self.viewer, card=card, window=window))
