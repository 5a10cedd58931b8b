"""Checks one row of a file of tweets."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _

from accounts.models import Visibility
from core import typed_text
from core.errors import Refused
from core.ids import EPOCH, first_id_at
from transfer.report import BadRow
from transfer.staging import username_in
from tweets.actions.content import MOST_WARNING_BYTES

REQUIRED = ("id", "author", "created_at")
# Each column's names, ours first.
VISIBILITY = ("visibility", "privacy", "scope", "audience")
WARNING = ("warning", "content_warning", "spoiler_text", "cw")
LANGUAGE = ("language", "lang")
VITAL = (*VISIBILITY, *WARNING)
VISIBILITIES = {name: name for name in Visibility.values} | {
    "followers": Visibility.PRIVATE.value,
    "followers only": Visibility.PRIVATE.value,
    "mentioned only": Visibility.DIRECT.value,
}
# The standard's and Twitter's codes for text in no language.
NO_LANGUAGE = {"und", "zxx", "art", "qam", "qct", "qht", "qme", "qst"}
LONGEST_TEXT = 25_000
LONGEST_ID = 200
TWITTER_DATE = "%a %b %d %H:%M:%S %z %Y"
# What databases and data frames write for an empty cell.
NOTHING = {"null", "\\n", "nan", "none", "na", "n/a"}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+[Ee]\+\d+")
_YEAR_FIRST = re.compile(r"^(\d{4})[/.](\d\d?)[/.](\d\d?)")


class TweetRow(NamedTuple):
    source_id: str
    author: str
    first_id: int  # the lowest id of its millisecond
    text: str
    reply_to: str
    retweet_of: str
    quote_of: str
    visibility: str = ""  # empty if the row does not say
    warning: str = ""
    language: str = ""


def parse(values: dict[str, str]) -> TweetRow:
    source_id, reply_to, retweet_of, quote_of = (
        _source_id(values, column) for column in ("id", "reply_to", "retweet_of", "quote_of")
    )
    if not source_id:
        raise BadRow("id is empty")
    author = username_in(values, "author")
    first_id = first_id_at(date_in(values.get("created_at", "").strip()))
    visibility = _visibility(_cell(values, VISIBILITY))
    if retweet_of:
        if visibility == Visibility.DIRECT:
            raise BadRow("visibility cannot be direct for a retweet")
        return TweetRow(source_id, author, first_id, "", "", retweet_of, "", visibility)
    more = visibility, _warning(_cell(values, WARNING)), _language(_cell(values, LANGUAGE))
    return TweetRow(source_id, author, first_id, _text(values), reply_to, "", quote_of, *more)


def _cell(values: dict[str, str], names: tuple[str, ...]) -> str:
    given = {" ".join(values.get(name, "").split()) for name in names} - {""}
    if len(given) > 1:
        raise BadRow(f"{names[0]} is given in two columns, which differ")
    return given.pop() if given else ""


def _visibility(written: str) -> str:
    """Only an empty cell says nothing: "none" may well mean nobody."""
    visibility = VISIBILITIES.get(re.sub("[-_]", " ", written.lower()), "")
    if written and not visibility:
        raise BadRow(f"visibility {written[:40]!r} is not one of {', '.join(Visibility.values)}")
    return visibility


def _warning(written: str) -> str:
    if "\0" in written or len(written.encode()) > MOST_WARNING_BYTES:
        raise BadRow("warning must be at most 2 KB, and hold no NUL character")
    return "" if written.lower() in NOTHING else written


def _language(written: str) -> str:
    code = re.split("[-_]", written.lower())[0]
    if not written or code in NOTHING | NO_LANGUAGE:
        return ""
    if not re.fullmatch("[a-z]{2,3}", code):
        raise BadRow(f"language {written[:40]!r} is not a code such as en or pt-BR")
    return code


def _source_id(values: dict[str, str], column: str) -> str:
    id = values.get(column, "").strip()
    if id.lower() in NOTHING:
        return ""
    if _ROUNDED_NUMBER.fullmatch(id):
        raise BadRow(f"{column} {id} has lost digits in a spreadsheet. Save that column as text")
    if len(id) > LONGEST_ID or not id.isprintable():
        raise BadRow(f"{column} must be at most {LONGEST_ID} printable characters")
    return id.removesuffix(".0") if id[:-2].isdecimal() else id


def date_in(written: str) -> datetime:
    moment = None
    with suppress(ValueError):
        iso = _YEAR_FIRST.sub(r"\1-\2-\3", written.removesuffix(" UTC"))
        moment = parse_datetime(iso) or datetime.strptime(written, TWITTER_DATE)  # noqa: DTZ007
    if moment is None:
        fault = _("created_at %(date)r is not a date like 2020-10-01T04:02:16Z")
        raise BadRow(fault % {"date": written[:40]})
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moment > timezone.now():
        raise BadRow(_("created_at %(date)s is in the future") % {"date": written})
    if moment <= EPOCH:
        raise BadRow(_("created_at %(date)s is not after the start of 1970") % {"date": written})
    return moment


def _text(values: dict[str, str]) -> str:
    try:
        text = typed_text.clean(values.get("text", ""), field="text")
    except Refused as refusal:
        raise BadRow("text holds a NUL character") from refusal
    if not text:
        raise BadRow("it has neither text nor retweet_of")
    if len(text) > LONGEST_TEXT:
        raise BadRow(f"text is over {LONGEST_TEXT:,} characters, which is the limit")
    return text
