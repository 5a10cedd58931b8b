"""Lists on pages: whole for a visit, and only their items for endless scroll."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.encoding import escape_uri_path

from core.paging import Page
from web.visitors import is_scripted


def render_list(
    request: HttpRequest,
    template: str,
    *,
    items: str,
    page: Page[Any],
    context: dict[str, Any],
    address: str = "",
    status: int = 200,
) -> HttpResponse:
    """`items` names the template of the list alone, which `template` includes.

    `address` is the start of the next page's, up to its cursor, if it is not this page's path.
    """
    context = context | {"page": page, "is_first_page": "max_id" not in request.GET}
    if page.is_full:
        context["older"] = (
            f"{address or escape_uri_path(request.path) + '?'}max_id={page.oldest_id}"
        )
    if is_scripted(request):
        return render_piece(request, items, context, status=status)
    return render(request, template, context, status=status)


def render_piece(
    request: HttpRequest, template: str, context: dict[str, Any], *, status: int = 200
) -> HttpResponse:
    response = render(request, template, context, status=status)
    add_never_cache_headers(response)  # or Back could show the piece as if it were the page
    return response
