"""Tweets as they are now, for a page that shows them and may have missed changes."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.models import Account
from core.errors import Malformed
from core.ids import parse_id
from timelines import belonging
from timelines.reading import Entry
from tweets import queries
from web import cards
from web.visitors import for_readers

MOST_AT_ONCE = 100  # catch-up.js has the same number


@require_safe
@never_cache
@for_readers
def fresh_cards(request: HttpRequest, viewer: Account | None) -> HttpResponse:
    """A tweet that is missing, deleted or hidden is left out, so the three look alike.

    One that may be seen, but no longer belongs in the page's `timeline`, is marked as departed.
    """
    given = request.GET.getlist("id")
    ids = [id for id in map(parse_id, given) if id is not None]
    if len(ids) < len(given) or len(ids) > MOST_AT_ONCE:
        wording = _("Must be at most %(most)d ids of tweets.")
        raise Malformed(wording % {"most": MOST_AT_ONCE}, field="id")
    as_of = timezone.now()  # before the read, so that what it misses is stamped later
    found = queries.cards(viewer=viewer, ids=ids)
    entries = {id: Entry(card) for id, card in found.items() if not card.is_retweet}
    departed: list[int] = []
    if timeline := request.GET.get("timeline"):
        staying = belonging.entries(viewer=viewer, timeline=timeline, ids=list(entries))
        departed = [id for id in entries if id not in staying]
        entries |= staying
    rendered = cards.render(list(entries.values()), viewer, as_of=as_of)
    marks = [format_html('<data data-departed="{}"></data>', str(id)) for id in departed]
    return HttpResponse("".join(rendered + marks))
