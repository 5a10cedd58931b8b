from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from accounts.models import Account, Visibility
from core.paging import tweet_window
from tweets import chats
from tweets.queries import load
from web import cards
from web.composer import Composer
from web.paging import render_list
from web.visitors import for_members


@require_safe
@for_members
def inbox(request: HttpRequest, viewer: Account) -> HttpResponse:
    page = chats.inbox(account=viewer, window=tweet_window(request.GET))
    last = load(summary.last.id for summary in page.items)
    context = {"chats": [(summary, last[summary.last.id]) for summary in page.items]}
    return render_list(
        request, "messages/inbox.html", items="messages/chats.html", page=page, context=context
    )


@require_safe
@for_members
def chat(request: HttpRequest, viewer: Account, id: int) -> HttpResponse:
    summary = chats.get_summary(account=viewer, id=id)
    page = chats.messages(account=viewer, chat=summary.chat, window=tweet_window(request.GET))
    if summary.chat.is_unread:
        chats.set_unread(account=viewer, id=id, is_unread=False)
    mentions = "".join(f"{other} " for other in summary.others if other != viewer)
    context = {
        "summary": summary,
        "cards": cards.render_all(page.items, viewer),
        "composer": Composer(Visibility.DIRECT, mentions, reply_to_id=summary.last.id),
    }
    return render_list(
        request, "messages/chat.html", items="timelines/items.html", page=page, context=context
    )


@require_POST
@for_members
def remove(request: HttpRequest, viewer: Account, id: int) -> HttpResponse:
    chats.remove(account=viewer, id=id)
    return redirect("/messages")
