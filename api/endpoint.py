"""What every endpoint does first: limits, the token, and its scope."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpResponse
from django.utils.encoding import escape_uri_path
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts import tokens
from accounts.models import Account
from api.errors import Unauthorized
from api.formats import json_response
from core import ratelimits, request_limits
from core.errors import Forbidden, NotFound
from core.ids import parse_id
from core.models import Site
from core.paging import Page

CURSORS = ("max_id", "since_id", "min_id")


class Endpoint(APIView):
    scopes: dict[str, str] = {}  # the scope that each HTTP method needs
    is_open = False  # may someone without a token GET it?
    pictures = 0  # how many a request may upload
    video = False  # may it upload one too?
    alongside = "NULL"  # SQL columns about the token's account, to read in the same statement

    viewer: Account | None = None

    @property
    def account(self) -> Account:
        if self.viewer is None:
            raise Unauthorized("This method requires an authenticated user")
        return self.viewer

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method not in self.scopes:
            self.http_method_not_allowed(request)
        request_limits.check(request, pictures=self.pictures, video=self.video)

        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        token = tokens.find(secret.strip(), alongside=self.alongside) if is_bearer else None
        self.found_alongside = token.alongside if token else ()
        self.viewer = token.account if token else None
        self.headers |= ratelimits.spend_request(request, token.account.pk if token else None)
        if token is None:
            if is_bearer:
                raise Unauthorized("The access token is invalid")
            if not (self.is_open and method == "GET") or Site.current().members_only:
                raise Unauthorized("This method requires an authenticated user")
        elif token.account.suspended_at or not token.account.approved:
            raise Forbidden("Your account is suspended, or is waiting for approval")
        elif not tokens.allows(token.scope, self.scopes[method]):
            raise Forbidden("This action is outside the authorized scopes")


def id_in_path(text: str) -> int:
    if (id := parse_id(text)) is None:
        raise NotFound
    return id


def paged_response(request: Request, page: Page[Any], body: bytes, **added: int) -> HttpResponse:
    """The links keep the request's filters, and gain the parameters in `added`."""
    response = json_response(body)
    if page.items:
        filters = [
            (name, value)
            for name, values in request.query_params.lists()
            for value in values
            if name not in CURSORS and name not in added
        ] + [(name, str(value)) for name, value in added.items()]
        start = f"{settings.SITE_URL}{escape_uri_path(request.path)}?"
        start += f"{urlencode(filters)}&" if filters else ""
        # Some clients read only the first link, and take it for the next page.
        response["Link"] = (
            f'<{start}max_id={page.oldest_id}>; rel="next", '
            f'<{start}min_id={page.newest_id}>; rel="prev"'
        )
    return response
