from dataclasses import dataclass, field

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from accounts.models import Account, Visibility
from core import typed_text
from core.errors import Malformed, Refused
from core.ids import parse_id
from tweets import text as tweet_text
from tweets.actions import posting
from tweets.models import Tweet
from tweets.queries import get_card, tweet_of
from web import cards
from web.paging import render_piece
from web.visitors import for_members, is_scripted


@dataclass
class Composer:
    visibility: str
    text: str = ""
    reply_to_id: int | None = None
    error: str = ""
    limit: int = field(default_factory=lambda: settings.TWEET_LENGTH)
    choices = Visibility.choices


def new_composer(viewer: Account, parent: Tweet | None = None) -> Composer:
    if parent is None:
        return Composer(viewer.default_visibility)
    # Only a mention lets people see a reply that is not public, so start with everyone's.
    names = [parent.author.username]
    names += [e.name(parent.text) for e in parent.entity_list if e.kind == "mention"]
    others = {name.lower(): name for name in names if name.lower() != viewer.username.lower()}
    return Composer(
        visibility=posting.reply_visibility(author=viewer, parent=parent),
        text="".join(f"@{name} " for name in others.values()),
        reply_to_id=parent.pk,
    )


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def compose(request: HttpRequest, viewer: Account) -> HttpResponse:
    if request.method == "POST":
        return _post(request, viewer)
    reply_to_id = _reply_to_id(request.GET.get("reply_to"))
    parent = get_card(viewer=viewer, id=reply_to_id).shown() if reply_to_id else None
    context = {
        "composer": new_composer(viewer, tweet_of(parent) if parent else None),
        "parent": cards.render_one(parent, viewer) if parent else None,
    }
    if is_scripted(request):
        return render_piece(request, "tweets/compose_body.html", context)
    return render(request, "tweets/compose.html", context)


def _post(request: HttpRequest, viewer: Account) -> HttpResponse:
    draft = Composer(
        visibility=request.POST.get("visibility", ""),
        text=request.POST.get("text", ""),
        reply_to_id=_reply_to_id(request.POST.get("reply_to")),
    )
    try:
        tweet = posting.post(
            author=viewer,
            text=draft.text,
            visibility=draft.visibility,
            reply_to_id=draft.reply_to_id,
        )
    except Refused as refusal:
        if is_scripted(request):
            raise
        draft.error = refusal.message
        return render(request, "tweets/compose.html", {"composer": draft}, status=refusal.status)
    if is_scripted(request):
        # What it answers comes too, with its new count.
        ids = [tweet.pk, tweet.reply_to_id] if tweet.reply_to_id else [tweet.pk]
        html = cards.render_by_id([get_card(viewer=viewer, id=id) for id in ids], viewer)
        return HttpResponse("".join(html.values()))
    is_on_home = not tweet.reply_to_id and tweet.visibility != Visibility.DIRECT
    return redirect("/home" if is_on_home else tweet.get_absolute_url())


def _reply_to_id(given: str | None) -> int | None:
    if not given:
        return None
    if (id := parse_id(given)) is None:
        raise Malformed("Must be a tweet's id.", field="reply_to")
    return id


@require_POST
@for_members
def length(request: HttpRequest, viewer: Account) -> HttpResponse:
    """The composer's counter asks, since only the server finds links."""
    text = typed_text.clean(request.POST.get("text", ""), field="text")
    return JsonResponse({"length": tweet_text.measure(text)[0]})
