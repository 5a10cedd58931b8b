"""A timeline of several hashtags."""

from collections.abc import Collection

from accounts.models import Account
from core.paging import Page, Window
from timelines import rules
from timelines.media import HAS_MEDIA
from timelines.reading import Entry, Stretch, read_page
from tweets.text import fold_tag

# The first `limit` of the whole are among the first `limit` of each hashtag.
CANDIDATES = """ARRAY(
    SELECT DISTINCT found.tweet_id FROM unnest(%(any_of)s::text[]) wanted(tag), LATERAL (
        SELECT tweet_id FROM tweets_tagging tagging
        WHERE tag = wanted.tag AND tweet_id > %(low)s AND tweet_id < %(high)s
          AND (SELECT array_agg(tag) @> %(all_of)s::text[]
                      AND NOT array_agg(tag) && %(none_of)s::text[]
               FROM tweets_tagging WHERE tweet_id = tagging.tweet_id)
          AND (NOT %(only_media)s OR (SELECT true FROM tweets_attachment
                                      WHERE tweet_id = tagging.tweet_id LIMIT 1))
        ORDER BY tweet_id {order} LIMIT %(limit)s
    ) found
    ORDER BY found.tweet_id {order} LIMIT %(limit)s)"""


def combined(
    *,
    viewer: Account | None,
    window: Window,
    any_of: Collection[str],
    all_of: Collection[str],
    none_of: Collection[str],
    only_media: bool,
) -> Page[Entry]:
    """Tweets that have one of `any_of`, each of `all_of`, and none of `none_of`."""
    params = {
        "any_of": _folded(any_of),
        "all_of": _folded(all_of),
        "none_of": _folded(none_of),
        "only_media": only_media,
    }
    rule = f"{HAS_MEDIA} AND {rules.HASHTAG}" if only_media else rules.HASHTAG
    stretch = Stretch(lambda _window: (CANDIDATES, params))
    return read_page(viewer=viewer, window=window, stretches=[stretch], rule=rule)


def _folded(tags: Collection[str]) -> list[str]:
    return list({fold_tag(tag).removeprefix("#") for tag in tags})
