"""Posts a feed's new items as its account's tweets, once each."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import quote, urljoin

from django.conf import settings

from accounts.models import Visibility
from core.errors import RateLimited, Refused
from links import addresses
from links.plain import one_line
from syndication.models import Feed, SeenItem
from tweets import text as tweet_text
from tweets.actions import posting
from tweets.entities import find_entities

FROM_A_FIRST_FETCH = 3
FROM_ONE_FETCH = 20
WORD_JOINER = "\u2060"


def post_new(feed: Feed, items: Sequence[dict[str, str]], *, is_first: bool) -> tuple[int, bool]:
    """How many were posted, and whether more are waiting. The caller holds the feed's lock."""
    by_digest = {item["digest"]: item for item in items}
    seen = SeenItem.objects.filter(feed=feed, digest__in=by_digest)
    for digest in seen.values_list("digest", flat=True):
        del by_digest[digest]
    new = list(by_digest)
    done = new[FROM_A_FIRST_FETCH:] if is_first else []
    oldest_first = new[: len(new) - len(done)][::-1]
    # Never public, as nobody but its followers asked for it.
    visibility = Visibility.PRIVATE if feed.account.private else Visibility.UNLISTED
    posted = 0
    for digest in oldest_first[:FROM_ONE_FETCH]:
        # A refusal means that it has nothing to say.
        with suppress(Refused):
            try:
                text = text_of(by_digest[digest], feed)
                posting.post(author=feed.account, text=text, visibility=visibility)
            except RateLimited:
                break
            posted += 1
        done.append(digest)
    SeenItem.objects.bulk_create(SeenItem(feed=feed, digest=digest) for digest in done)
    return posted, len(done) < len(new)


def text_of(item: dict[str, str], feed: Feed) -> str:
    """As much of its title as fits, and its link."""
    link = _as_one_link(without_address(item["link"], feed.url))
    title = without_address(item["text"], feed.url)
    for longest in range(settings.TWEET_LENGTH, 0, -10):
        text = _without_mentions(f"{one_line(title, longest)}\n{link}".strip())
        if tweet_text.measure(text)[0] <= settings.TWEET_LENGTH:
            return text
    return ""


def without_address(text: str, feed_url: str) -> str:
    """A feed may repeat its own address, as a link to "#1" does. That becomes its site's."""
    site = urljoin(feed_url, "/")
    return re.sub(rf"{re.escape(feed_url)}(?![\w/?&%=-]|\.\w)", lambda _: site, text)


def _as_one_link(url: str) -> str:
    url = quote(url.strip(), safe="%/:?#[]@!$&'()*+,;=", errors="replace")
    return url if addresses.is_usable(url) else ""


def _without_mentions(text: str) -> str:
    """A name on another site is not one of ours, and must notify nobody here."""
    for entity in reversed(find_entities(text)):
        if entity.kind == "mention":
            text = text[: entity.start + 1] + WORD_JOINER + text[entity.start + 1 :]
    return text
