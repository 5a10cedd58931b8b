"""What muted words do on pages: hide a tweet, or put it behind a warning."""

from collections.abc import Sequence

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from accounts.muted_words.models import Place
from tweets import muted_words
from tweets.queries import Card
from web.templatetags.feedsite import icon

WARNING = (
    '<div role="article"><details class="filtered">'
    "<summary>{}<span>{} <bdi>{}</bdi></span></summary>{}</details></div>"
)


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
