"""Rule 1 for files. Apps fetch them without a token, so the URL itself is the permission.

A URL is signed with its attachment's own key, and is given only to those who may see the tweet.
Each fetch also looks at the tweet as it then stands.
"""

import hmac
import time
from typing import NamedTuple

from core import db, fragments
from core.errors import NotFound
from tweets.media.models import Attachment, Item
from tweets.models import Tweet

NEVER = 0
# A URL in a fragment is handed out until the fragment expires, and must work for a while after.
SHORTEST_LIFE = fragments.KEEP_SECONDS + 6 * 3600
# Expiry is rounded up to this, so that a URL stays the same for long enough to be cached.
STEP = 6 * 3600

PREVIEW = "preview.webp"
PHOTO = "photo.webp"
VIDEO = "video.mp4"


class Links(NamedTuple):
    full: str
    preview: str


def links_to(item: Item, tweet: Tweet | None, *, may_last: bool = True) -> Links:
    """Paths, for someone who may see the tweet, or who owns an attachment that has none."""
    is_restricted = bool(tweet and tweet.restriction)
    is_public = tweet and tweet.visibility == "public" and not is_restricted
    if may_last and tweet and is_public and not tweet.is_for_members:
        expires = NEVER
    else:
        expires = (int(time.time() + SHORTEST_LIFE) // STEP + 1) * STEP
    start = f"/media/{item.id}/{expires}/{_signature(item.key, expires, is_restricted)}/"
    return Links(start + _file_name(item.kind), start + PREVIEW)


def _file_name(kind: str) -> str:
    return PHOTO if kind == Attachment.Kind.IMAGE else VIDEO


def _signature(key: str, expires: int, is_restricted: bool) -> str:
    """Only its author and admins are given a hidden tweet, so a URL made then is theirs alone."""
    return hmac.digest(key.encode(), f"{expires}:{is_restricted}".encode(), "sha256")[:16].hex()


FIND = """
SELECT key, kind, state, file, preview, coalesce(tweet.restriction, '') <> ''
FROM tweets_attachment attachment
JOIN accounts_account owner ON owner.id = attachment.owner_id
LEFT JOIN tweets_tweet tweet ON tweet.id = attachment.tweet_id
WHERE attachment.id = %(id)s AND owner.suspended_at IS NULL AND tweet.deleted_at IS NULL
  AND (%(expires)s OR NOT EXISTS (SELECT FROM core_site WHERE members_only))
"""


def stored_name(*, id: int, expires: int, signature: str, name: str) -> str:
    """The file that a URL opens. Every refusal is the same 404."""
    if expires != NEVER and expires < time.time():
        raise NotFound
    found = db.rows(FIND, {"id": id, "expires": expires != NEVER})
    for key, kind, state, file, preview, is_restricted in found:
        genuine = (_signature(key, expires, made_so) for made_so in {True, is_restricted})
        if any(hmac.compare_digest(one.encode(), signature.encode()) for one in genuine):
            if name == PREVIEW:
                return str(preview)
            if name == _file_name(kind) and state == Attachment.State.READY:
                return str(file)
    raise NotFound
