"""Checks that hold for any text that a person types."""

import regex
from django.utils.translation import gettext as _

from core.errors import Refused

_GRAPHEME = regex.compile(r"\X")
# U+2800 is the Braille pattern with no dots.
_UNSEEN = regex.compile(r"[\s\p{Control}\p{Default_Ignorable_Code_Point}\u2800]*")
_UNSTORABLE = regex.compile(r"[\x00\p{Surrogate}]")


def clean(text: str, *, field: str) -> str:
    """The text with plain line ends, and no space around it."""
    if _UNSTORABLE.search(text):
        raise Refused(
            _("Text cannot hold a NUL character or half of a surrogate pair."), field=field
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def is_blank(text: str) -> bool:
    """Whether a reader would see nothing, as with a zero-width space."""
    return _UNSEEN.fullmatch(text) is not None


def count_graphemes(text: str) -> int:
    """Characters as a person counts them: a family emoji is one."""
    return len(_GRAPHEME.findall(text))
