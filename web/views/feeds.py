"""The feeds that a member follows, and the ones that this site gives out."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.cache import get_conditional_response, set_response_etag
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.models import Account
from accounts.queries import get_account_named
from core.errors import NotFound, Refused
from core.http import LONGEST_URL
from core.paging import TWEETS_PER_PAGE, Page, Window, account_window
from syndication import actions, opml, outgoing, queries
from timelines import queries as timelines
from timelines.reading import Entry
from tweets.text import fold_tag, tag_path
from web.paging import render_list
from web.visitors import for_members, for_readers, site_of

NEWEST = Window(TWEETS_PER_PAGE)


class FeedForm(forms.Form):
    url = forms.CharField(
        label="Address of an RSS or Atom feed",
        max_length=LONGEST_URL,
        help_text="Anyone here can read and follow it, so add none whose address is a secret.",
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "none"}),
    )


class OpmlForm(forms.Form):
    file = forms.FileField(
        label="Or an OPML file from a feed reader",
        help_text=f"Up to {opml.MOST_FEEDS} feeds and 1 MB.",
    )


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def index(request: HttpRequest, viewer: Account) -> HttpResponse:
    form = FeedForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            feed = actions.follow(account=viewer, **form.cleaned_data)
        except Refused as refusal:
            form.add_error("url", refusal.message)
        else:
            messages.success(request, f"You follow {feed.account.shown_name}.")
            return redirect("/feeds")
    return _page(request, viewer, form, OpmlForm())


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def import_opml(request: HttpRequest, viewer: Account) -> HttpResponse:
    if request.method != "POST":
        return redirect("/feeds")
    form, imported = OpmlForm(request.POST, request.FILES), None
    if form.is_valid():
        try:
            imported = actions.import_opml(account=viewer, **form.cleaned_data)
        except Refused as refusal:
            form.add_error("file", refusal.message)
    return _page(request, viewer, FeedForm(), form, imported=imported)


def _page(
    request: HttpRequest, viewer: Account, form: FeedForm, opml_form: OpmlForm, **context: Any
) -> HttpResponse:
    response = render_list(
        request,
        "feeds/index.html",
        items="feeds/items.html",
        page=queries.followed(account=viewer, window=account_window(request.GET)),
        context=context | {"form": form, "opml_form": opml_form},
        address="/feeds?",
    )
    response.status_code = 422 if form.errors or opml_form.errors else 200
    return response


@require_POST
@for_members
def unfollow(request: HttpRequest, viewer: Account, id: int) -> HttpResponse:
    actions.unfollow(account=viewer, id=id)
    return redirect("/feeds")


# A feed is passed around, so it holds only what a stranger may see, whoever asks for it.


@require_safe
@for_readers
def of_profile(request: HttpRequest, viewer: Account | None, username: str) -> HttpResponse:
    account = get_account_named(viewer=None, username=username)
    if account.username.lower() != username.lower():
        return redirect(f"{account.get_absolute_url()}.rss")
    page = timelines.profile(
        viewer=None, account=account, window=NEWEST, replies=False, retweets=False
    )
    return _rss(request, f"{account.shown_name} ({account})", account.get_absolute_url(), page)


@require_safe
@for_readers
def of_hashtag(request: HttpRequest, viewer: Account | None, tag: str) -> HttpResponse:
    if site_of(request).members_only:
        raise NotFound
    page = timelines.hashtag(viewer=None, tag=tag, window=NEWEST)
    return _rss(request, f"#{fold_tag(tag)}", tag_path(tag), page)


def _rss(request: HttpRequest, title: str, path: str, page: Page[Entry]) -> HttpResponse:
    body = outgoing.rss(
        title=title,
        description=f"{title} on {site_of(request).name}",
        path=path,
        cards=[entry.card for entry in page.items],
    )
    response = HttpResponse(body, content_type="application/rss+xml; charset=utf-8")
    set_response_etag(response)
    return get_conditional_response(request, response["ETag"], response=response) or response
