"""What muted words do on pages: hide a tweet, or put it behind a warning."""

from collections import defaultdict
from collections.abc import Sequence

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from accounts.muted_words.models import Place
from accounts.muted_words.queries import with_filters
from timelines.audience import Arrival
from tweets import muted_words
from tweets.queries import Card, cards
from web.templatetags.feedsite import icon

WARNING = '<details class="filtered"><summary>{}<span>{} <bdi>{}</bdi></span></summary>{}</details>'


def apply(place: Place, shown: Sequence[Card], rendered: Sequence[SafeString]) -> list[SafeString]:
    """Each card's HTML, which is empty if the card is hidden."""
    found = muted_words.matches(shown)
    return [
        _treated(html, muted_words.at(place, muted_words.of(card, found)))
        for card, html in zip(shown, rendered, strict=True)
    ]


def _treated(html: SafeString, filters: Sequence[muted_words.Filter]) -> SafeString:
    if not filters:
        return html
    if muted_words.hides(filters):
        return SafeString("")
    return format_html(
        WARNING, icon("eye-off"), _("Muted words:"), ", ".join(one.title for one in filters), html
    )


def unhidden(arrivals: Sequence[Arrival]) -> list[Arrival]:
    """The new tweets that the pill may count: those that pressing it will show."""
    ids: defaultdict[int, defaultdict[Place, set[int]]] = defaultdict(lambda: defaultdict(set))
    for arrival in arrivals:
        ids[arrival.reader_id][_place(arrival)].add(arrival.id)
    gone = {
        (reader.pk, place, id)
        for reader in with_filters(list(ids))
        for place, theirs in ids[reader.pk].items()
        for id in muted_words.hidden(cards(viewer=reader, ids=theirs).values(), place)
    }
    return [one for one in arrivals if (one.reader_id, _place(one), one.id) not in gone]


def _place(arrival: Arrival) -> Place:
    is_public = arrival.stream == "public" or arrival.stream.startswith("#")
    return Place.PUBLIC if is_public else Place.HOME
