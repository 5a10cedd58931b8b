"""Writing: a tweet, a reply, a quote, a thread, a message or an edit."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST

from accounts.models import Account, Visibility
from accounts.queries import get_account_named, ids_by_name
from core import typed_text
from core.errors import NotFound, Refused
from core.paging import number_in
from moderation.offensive.screening import should_ask
from tweets import screening
from tweets import text as tweet_text
from tweets.actions import editing, posting
from tweets.models import Tweet
from tweets.queries import cards as cards_of
from tweets.queries import get_card, tweet_of
from web import cards, tray
from web.composer import Composer, audience, new_composer
from web.paging import render_piece
from web.visitors import for_members, is_scripted

# The gravest first.
OUTCOMES = {
    "held": _("Your tweet is held for review. Only you can see it until a moderator has looked."),
    "warned": _("Your tweet was published behind a warning, as it may be offensive."),
}


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def compose(request: HttpRequest, viewer: Account) -> HttpResponse:
    if request.method == "POST":
        return _send(request, viewer, Composer.from_form(request.POST))
    parent = _tweet_named(request, viewer, "reply_to")
    composer = new_composer(viewer, parent)
    if quoted := _tweet_named(request, viewer, "quote"):
        composer.quote_of_id = quoted.pk
    if "to" in request.GET:
        composer.visibility = Visibility.DIRECT
        if name := request.GET["to"]:
            composer.text = f"{get_account_named(viewer=viewer, username=name)} "
    return _show(request, viewer, composer)


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def edit(request: HttpRequest, viewer: Account, id: int) -> HttpResponse:
    tweet = tweet_of(get_card(viewer=viewer, id=id))
    if tweet.author != viewer:
        raise NotFound
    if request.method == "POST":
        composer = Composer.from_form(request.POST)
        composer.edit_id, composer.visibility = tweet.pk, tweet.visibility
        return _send(request, viewer, composer)
    warning = screening.own_warning(tweet)
    composer = Composer(tweet.visibility, tweet.text, warning, edit_id=tweet.pk)
    composer.tiles = tray.tiles_on(tweet)
    composer.sensitive = tweet.sensitive and not warning
    return _show(request, viewer, composer)


def _tweet_named(request: HttpRequest, viewer: Account, name: str) -> Tweet | None:
    id = number_in(request.GET, name)
    return None if id is None else tweet_of(get_card(viewer=viewer, id=id))


def _show(
    request: HttpRequest, viewer: Account, composer: Composer, status: int = 200
) -> HttpResponse:
    found = cards_of(viewer=viewer, ids=filter(None, [composer.reply_to_id, composer.quote_of_id]))
    html = cards.render_by_id(list(found.values()), viewer)
    context = {
        "composer": composer,
        "parent": html.get(composer.reply_to_id or 0),
        "quoted": html.get(composer.quote_of_id or 0),
    }
    if is_scripted(request):
        return render_piece(request, "tweets/compose_body.html", context)
    return render(request, "tweets/compose.html", context, status=status)


def _send(request: HttpRequest, viewer: Account, draft: Composer) -> HttpResponse:
    if "add_part" in request.POST:
        draft.parts.append("")
    written: list[Tweet] = []

    def write() -> Tweet:
        written.extend(_write(viewer, draft))
        return written[0]

    try:
        tray.fill(draft.tiles, request, viewer, tweet_id=draft.edit_id)
        if "add_part" in request.POST or "describe" in request.POST:
            return _show(request, viewer, draft)
        if "anyway" not in request.POST and should_ask(
            draft.wordings,
            author=viewer,
            visibility=draft.visibility,
            reply_to_id=draft.reply_to_id,
        ):
            return _ask(request, viewer, draft)
        key = draft.key + tray.fingerprint(request) if draft.key and not draft.edit_id else ""
        id = posting.once(account=viewer, key=key, send=write)
    except Refused as refusal:
        if is_scripted(request):
            raise
        draft.error = refusal.message
        return _show(request, viewer, draft, refusal.status)
    outcomes = {screening.outcome(tweet) for tweet in written}
    notice = next((words for outcome, words in OUTCOMES.items() if outcome in outcomes), "")
    if is_scripted(request):
        # What it answers comes too, with its new count.
        found = cards_of(viewer=viewer, ids=filter(None, [id, draft.reply_to_id]))
        told = notice and format_html("<p data-outcome>{}</p>", notice)
        return HttpResponse(f"{cards.render_all(list(found.values()), viewer)}{told}")
    if notice:
        messages.warning(request, notice)
    if draft.visibility == Visibility.DIRECT and not draft.edit_id:
        return redirect("/messages")
    return redirect(f"/tweets/{id}" if draft.reply_to_id or draft.edit_id else "/home")


def _ask(request: HttpRequest, viewer: Account, draft: Composer) -> HttpResponse:
    if is_scripted(request):
        return render_piece(request, "tweets/composer_prompt.html", {})
    draft.asks = True
    return _show(request, viewer, draft)


def _write(author: Account, draft: Composer) -> list[Tweet]:
    media = [tile.choice for tile in draft.tiles]
    if draft.edit_id:
        edited = editing.edit(
            account=author,
            id=draft.edit_id,
            text=draft.text,
            warning=draft.warning,
            sensitive=draft.sensitive,
            keeps_poll=True,
            media=media,
        )
        return [edited]
    tweet = posting.post(
        author=author,
        text=draft.text,
        visibility=draft.visibility,
        reply_to_id=draft.reply_to_id,
        quote_of_id=draft.quote_of_id,
        warning=draft.warning,
        sensitive=draft.sensitive,
        poll=draft.poll,
        media=media,
    )
    return posting.continue_thread(tweet, [part for part in draft.parts if part.strip()])


@require_POST
@for_members
def length(request: HttpRequest, viewer: Account) -> HttpResponse:
    """The composer asks, since only the server finds links and knows whom a mention names."""
    text = typed_text.clean(request.POST.get("text", ""), field="text")
    counted, entities = tweet_text.measure(text)
    names = list(ids_by_name(tweet_text.mentioned_names(text, entities)))
    return JsonResponse({"length": counted, "audience": audience(viewer, names)})
