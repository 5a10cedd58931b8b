"""What admins do with trends."""

from django.utils.translation import gettext as _

from core.errors import Refused
from trends.models import Happening, HiddenTerm, RisingTweet
from trends.terms import terms_of
from tweets.entities import find_entities


def term_in(text: str) -> str:
    """What an admin typed, as a trend would spell it."""
    terms = list(terms_of(text, find_entities(text)).values())
    if len(terms) != 1:
        raise Refused(_("Give one hashtag, link or word that can trend."), field="term")
    return terms[0]


def hide_term(term: str) -> None:
    HiddenTerm.objects.get_or_create(term=term)


def set_hidden(row: Happening | RisingTweet, hidden: bool) -> None:
    type(row).objects.filter(pk=row.pk).update(hidden=hidden)
