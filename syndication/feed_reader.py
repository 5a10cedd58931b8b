"""Turns a feed into plain text. It runs only under `core.confined`."""

import hashlib
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import feedparser
import nh3

from core.confined import Unusable
from core.untranslated import gettext_noop
from links.plain import one_line

MOST_ITEMS = 1000
LONGEST_TEXT = 1000
NOT_A_FEED = gettext_noop("This is not an RSS or Atom feed.")
_BREAKS = ("<br", "<p", "</p", "<li", "<div", "</div", "<h", "</h", "<td")


def read(*, source: str, url: str, content_type: str) -> dict[str, Any]:
    """Its items come newest first."""
    try:
        # Given a string or bytes, feedparser would open them as a URL or a path. It is not told
        # the address: it would join ids to that, and a move would make every item new.
        parsed = feedparser.parse(
            BytesIO(Path(source).read_bytes()),
            response_headers={"content-type": content_type},
            sanitize_html=False,  # no markup is kept at all
            resolve_relative_uris=False,
        )
    except Exception as error:  # it has many ways to fail on a damaged file
        raise Unusable(NOT_A_FEED) from error
    if not parsed.get("version"):
        raise Unusable(NOT_A_FEED)
    entries = parsed.entries
    if all(map(_date, entries)):
        entries.sort(key=_date, reverse=True)
    return {
        "title": _plain(parsed.feed.get("title_detail")),
        "description": _plain(parsed.feed.get("subtitle_detail")),
        "items": [_item(entry, url) for entry in entries[:MOST_ITEMS]],
    }


def _date(entry: Any) -> Any:
    return entry.get("published_parsed") or dict.get(entry, "updated_parsed")


def _item(entry: Any, feed_url: str) -> dict[str, str]:
    details = [entry.get("title_detail"), entry.get("summary_detail"), *entry.get("content", [])]
    text = next(filter(None, map(_plain, details)), "")
    link = entry.get("link", "")
    name = entry.get("id") or f"{link} {text}"
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
    # An RSS item without a link has its id for one, which need not be an address.
    is_only_an_id = entry.get("guidislink") and "://" not in link
    try:
        link = urljoin(feed_url, link) if link and not is_only_an_id else ""
    except ValueError:
        link = ""
    return {"digest": digest, "text": text, "link": link}


def _plain(detail: Any) -> str:
    text = detail.get("value", "") if detail else ""
    if text and "html" in detail.get("type", ""):
        text = one_line(text, 100 * LONGEST_TEXT)
        for tag in _BREAKS:
            text = text.replace(tag, f" {tag}")
        text = unescape(nh3.clean(text, tags=set()))
    return one_line(text, LONGEST_TEXT)
