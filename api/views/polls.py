from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Account
from api import forms, statuses
from api.endpoint import Endpoint, id_in_path
from api.formats import validated
from core.errors import NotFound
from tweets.actions import voting
from tweets.queries import get_card


def _poll_response(viewer: Account | None, id: int) -> HttpResponse:
    card = get_card(viewer=viewer, id=id)
    if card.poll is None:
        raise NotFound
    return Response(statuses.poll(card.shown_id, card.poll))


class OnePoll(Endpoint):
    scopes = {"GET": "read:statuses"}
    is_open = True

    def get(self, request: Request, id: str) -> HttpResponse:
        return _poll_response(self.viewer, id_in_path(id))


class Votes(Endpoint):
    scopes = {"POST": "write:statuses"}

    def post(self, request: Request, id: str) -> HttpResponse:
        choices = validated(request, forms.NewVote)["choices"]
        voted_id = voting.vote(account=self.account, id=id_in_path(id), choices=choices)
        return _poll_response(self.account, voted_id)
