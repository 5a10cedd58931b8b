"""A page's promoted tweet as HTML: the usual card, under a label, with links that count a click."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from html import unescape
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from accounts.models import Account
from promotions import serving
from timelines.reading import Entry
from tweets.queries import Card
from web import cards
from web.visitors import is_scripted

# To the tweet, to a profile, or to another site.
_LINK = re.compile(r'(<a [^>]*?\bhref=")(/(?:@|l/)[^"]*)')


def for_page(
    request: HttpRequest, viewer: Account, offered: Sequence[Any], beside: Iterable[Card]
) -> SafeString:
    """Empty for the pieces that a script adds to a page, so that the page holds one at most."""
    if request.method != "GET" or is_scripted(request):
        return SafeString("")
    if not (chosen := serving.choose(reader=viewer, offered=offered, beside=beside)):
        return SafeString("")
    through = f"/promotions/{chosen.campaign_id}/open?ticket={chosen.ticket}&amp;to="
    [card] = cards.render([Entry(chosen.card)], viewer, is_copy=True)
    counting = _LINK.sub(lambda link: link[1] + through + quote(unescape(link[2]), "/@"), card)
    return SafeString(_frame(get_language()) % {"id": chosen.campaign_id, "card": counting})


@cache
def _frame(language: str) -> str:
    """Rendered once, with slots, as a card is."""
    slots = {"id": "\0(id)d", "card": "\0(card)s"}
    return render_to_string("promotions/frame.html", slots).replace("%", "%%").replace("\0", "%")
