"""The less common things to do with a tweet. They are fetched on demand, to keep cards light."""

from collections.abc import Callable
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Account, Visibility
from core.errors import Malformed
from promotions.actions import may_promote
from tweets.actions import editing, reactions
from tweets.queries import get_card, tweet_of
from web import cards
from web.paging import render_piece
from web.visitors import for_members, is_scripted


class Change(NamedTuple):
    action: Callable[..., int]
    icon: str
    label: str
    done: str


CHANGES = {
    "bookmark": Change(reactions.bookmark, "bookmark", "Bookmark", "Bookmarked."),
    "unbookmark": Change(reactions.unbookmark, "bookmark", "Remove bookmark", "Bookmark removed."),
    "mute": Change(
        reactions.mute_conversation,
        "bell-off",
        "Mute this thread",
        "This thread will not notify you.",
    ),
    "unmute": Change(
        reactions.unmute_conversation, "bell-off", "Unmute this thread", "Thread unmuted."
    ),
    "pin": Change(editing.pin, "pin", "Pin to my profile", "Pinned to your profile."),
    "unpin": Change(editing.unpin, "pin", "Unpin", "Unpinned."),
}


@require_safe
@for_members
def menu(request: HttpRequest, viewer: Account, id: int) -> HttpResponse:
    card = get_card(viewer=viewer, id=id)
    tweet = tweet_of(card)
    names = ["unbookmark" if card.bookmarked else "bookmark", "unmute" if card.is_muted else "mute"]
    if tweet.author == viewer and tweet.visibility != Visibility.DIRECT:
        names.append("unpin" if tweet.pinned_at else "pin")
    changes = [(name, CHANGES[name].icon, CHANGES[name].label) for name in names]
    context = {"tweet": tweet, "id": str(tweet.pk), "changes": changes}
    context["may_promote"] = may_promote(account=viewer, tweet=tweet)
    if is_scripted(request):
        return render_piece(request, "tweets/menu.html", context)
    return render(
        request, "tweets/menu_page.html", context | {"card": cards.render_one(card, viewer)}
    )


@require_POST
@for_members
def change(request: HttpRequest, viewer: Account, id: int) -> HttpResponse:
    if not (chosen := CHANGES.get(request.POST.get("change", ""))):
        raise Malformed(f"Must be one of {', '.join(CHANGES)}.", field="change")
    id = chosen.action(account=viewer, id=id)
    if is_scripted(request):
        return HttpResponse(chosen.done, content_type="text/plain; charset=utf-8")
    messages.success(request, chosen.done)
    return redirect(f"/tweets/{id}")
