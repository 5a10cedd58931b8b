from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Account
from api import forms, shapes
from api.endpoint import Endpoint
from api.formats import validated
from core.ids import parse_id
from core.paging import account_window
from recommendations.suggestions import actions, queries
from recommendations.suggestions.offers import Suggestion

# How far `offset` can page.
MOST_SUGGESTIONS = 200


def _asked_for(request: Request, viewer: Account) -> list[Suggestion]:
    offset = validated(request, forms.Offset)["offset"]
    end = min(offset + account_window(request.query_params).limit, MOST_SUGGESTIONS)
    return queries.suggestions(viewer=viewer, limit=end)[offset:]


class Suggestions(Endpoint):
    scopes = {"GET": "read:accounts"}

    def get(self, request: Request) -> HttpResponse:
        return Response([shapes.suggestion(one) for one in _asked_for(request, self.account)])


class SuggestedAccounts(Endpoint):
    """The older form: the accounts alone."""

    scopes = {"GET": "read:accounts"}

    def get(self, request: Request) -> HttpResponse:
        return Response([shapes.account(one.account) for one in _asked_for(request, self.account)])


class Dismiss(Endpoint):
    scopes = {"DELETE": "write:accounts"}

    def delete(self, request: Request, id: str) -> HttpResponse:
        # Apps expect success even for an id that names nobody.
        if target := Account.objects.filter(pk=parse_id(id) or 0).first():
            actions.dismiss(account=self.account, target=target)
        return Response({})
