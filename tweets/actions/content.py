"""What a new tweet and an edit have in common: the checks on their words."""

from django.conf import settings
from django.utils.translation import gettext as _

from accounts.queries import ids_by_name
from core import typed_text
from core.errors import Refused
from tweets import text as tweet_text
from tweets.models import Tagging, Tweet
from tweets.screening import SITE_WARNING

MOST_WARNING_BYTES = 2048


def fill(tweet: Tweet, *, text: str, warning: str, sensitive: bool) -> None:
    """Give an unsaved tweet these words, and the links, mentions and hashtags in them."""
    text = typed_text.clean(text, field="text")
    warning = " ".join(typed_text.clean(warning, field="warning").split())
    if warning == SITE_WARNING:  # apps carry it into edits and replies, which are judged afresh
        warning = ""
    if typed_text.is_blank(warning):
        warning = ""
    if len(warning.encode()) > MOST_WARNING_BYTES:
        raise Refused(_("A content warning can be at most 2 KB."), field="warning")
    length, entities = tweet_text.measure(text)
    length += typed_text.count_graphemes(warning)
    if typed_text.is_blank(text) and tweet.medium == "text":
        raise Refused(_("A tweet cannot be blank."), field="text")
    if length > settings.TWEET_LENGTH:
        words = (
            _(
                "A tweet can be at most %(most)s characters, and this one has %(length)s "
                "with its content warning."
            )
            if warning
            else _("A tweet can be at most %(most)s characters, and this one has %(length)s.")
        )
        raise Refused(words % {"most": settings.TWEET_LENGTH, "length": length}, field="text")
    ids = ids_by_name(tweet_text.mentioned_names(text, entities))
    tweet.text, tweet.warning, tweet.sensitive = text, warning, sensitive or bool(warning)
    tweet.entities = tweet_text.resolve_mentions(text, entities, ids)
    tweet.mentioned_ids = tweet_text.mentioned_ids(tweet.entities)


def tag(tweet: Tweet) -> None:
    tags = tweet_text.tags(tweet.text, tweet.entity_list)
    Tagging.objects.bulk_create(Tagging(tag=tag, tweet=tweet) for tag in tags)
