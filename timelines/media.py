"""A timeline narrowed to the tweets that have photos or video."""

from accounts.models import Account
from core.paging import Page, Window
from timelines import rules
from timelines.reading import Entry, Stretch, from_sql, read_page
from tweets.text import fold_tag

# An edit may have taken them off.
HAS_MEDIA = "tweet.medium <> 'text'"

_CANDIDATES = """ARRAY(
    SELECT DISTINCT tweet_id FROM tweets_attachment attachment
    WHERE %s AND tweet_id > %%(low)s AND tweet_id < %%(high)s
    ORDER BY tweet_id {order} LIMIT %%(limit)s)"""
_BY_AUTHOR = "owner_id = %(account)s"
_TAGGED = (
    "EXISTS (SELECT FROM tweets_tagging WHERE tag = %(tag)s AND tweet_id = attachment.tweet_id)"
)


def with_media(
    *,
    viewer: Account | None,
    window: Window,
    account: Account | None = None,
    tag: str | None = None,
    replies: bool = True,
) -> Page[Entry]:
    """A profile's, a hashtag's, or with neither the public timeline's."""
    if account:
        rule = "true" if replies else rules.NOT_A_REPLY
    else:
        rule = rules.HASHTAG if tag else rules.PUBLIC
    narrowed = " AND ".join([_BY_AUTHOR if account else "true", _TAGGED if tag else "true"])
    source = from_sql(
        _CANDIDATES % narrowed, account=account.pk if account else 0, tag=fold_tag(tag or "")
    )
    return read_page(
        viewer=viewer, window=window, stretches=[Stretch(source)], rule=f"{HAS_MEDIA} AND {rule}"
    )
