"""The check on what is typed into a report, a decision, an appeal, or staff's notes."""

from django.utils.translation import gettext as _

from core import typed_text
from core.errors import Refused

LONGEST_COMMENT = 1000
LONGEST_REASON = 1000
LONGEST_APPEAL = 2000
LONGEST_NOTE = 2000


def checked(text: str, *, field: str, longest: int, required: bool = False) -> str:
    text = typed_text.clean(text, field=field)
    if required and not text:
        raise Refused(_("Write something first."), field=field)
    if len(text) > longest:
        limit = _("This can be at most %(longest)d characters, and it has %(length)d.")
        raise Refused(limit % {"longest": longest, "length": len(text)}, field=field)
    return text
