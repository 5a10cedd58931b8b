from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.views.decorators.http import require_safe

from accounts.actions.membership import INVITE_SPENT
from accounts.models import Account
from accounts.queries import usable_invite
from core.errors import NotFound
from core.paging import Window
from timelines import queries as timelines
from web import cards
from web.auth import INVITE_KEY
from web.visitors import for_members, site_of, viewer_of

TWEETS_ON_THE_LANDING_PAGE = 4


@require_safe
def landing(request: HttpRequest) -> HttpResponse:
    if viewer_of(request):
        return redirect("home")
    is_open = not site_of(request).members_only
    window = Window(TWEETS_ON_THE_LANDING_PAGE)
    entries = timelines.public(viewer=None, window=window).items if is_open else []
    return render(request, "site/landing.html", {"cards": cards.render(entries, None)})


@require_safe
def about(request: HttpRequest) -> HttpResponse:
    return render(request, "site/about.html")


@require_safe
def privacy(request: HttpRequest) -> HttpResponse:
    return render(request, "site/privacy.html")


@require_safe
def invite(request: HttpRequest, code: str) -> HttpResponse:
    if usable_invite(code) is None:
        raise NotFound(INVITE_SPENT, field="invite")
    request.session[INVITE_KEY] = code
    return redirect("account_signup")


@require_safe
def favicon(request: HttpRequest) -> HttpResponse:
    return redirect(static("images/logo.svg"))


@require_safe
@for_members
def more(request: HttpRequest, viewer: Account) -> HttpResponse:
    return render(request, "site/more.html")
