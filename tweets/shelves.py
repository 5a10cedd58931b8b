"""Lists of tweets that are no timeline: one's bookmarks and likes, pins, and a tweet's quotes."""

from accounts.models import Account
from core import db
from core.paging import Page, Window
from tweets.queries import Card, cards
from tweets.visibility import ANONYMOUS, MAY_SEE, TWEETS, mutes


def page_of_cards(
    rows_sql: str, *, viewer: Account | None, window: Window, **params: int | str
) -> Page[Card]:
    """`rows_sql` gives a cursor and a tweet's id for each row. Those that may be seen are paged."""
    sql = f"""
        SELECT listed.place, listed.id FROM (SELECT %(viewer)s AS id) viewer,
        LATERAL ({rows_sql}) listed(place, id),
        LATERAL (SELECT FROM {TWEETS} WHERE tweet.id = listed.id AND {MAY_SEE} LIMIT 1) seen
        WHERE listed.place > %(low)s AND listed.place < %(high)s
        ORDER BY listed.place {window.order} LIMIT %(limit)s"""
    params |= {"low": window.low, "high": window.high, "limit": window.limit}
    rows = db.rows(sql, params | {"viewer": viewer.pk if viewer else ANONYMOUS})
    if not rows:
        return Page()
    rows.sort(reverse=True)
    found = cards(viewer=viewer, ids=[id for _, id in rows])
    return Page(list(found.values()), rows[0][0], rows[-1][0], len(rows) == window.limit)


def bookmarks(*, account: Account, window: Window) -> Page[Card]:
    rows = "SELECT id, tweet_id FROM tweets_bookmark WHERE account_id = viewer.id"
    return page_of_cards(rows, viewer=account, window=window)


def likes(*, account: Account, window: Window) -> Page[Card]:
    rows = "SELECT id, tweet_id FROM tweets_like WHERE account_id = viewer.id"
    return page_of_cards(rows, viewer=account, window=window)


def quotes(*, viewer: Account | None, card: Card, window: Window) -> Page[Card]:
    rows = f"""SELECT id, id FROM tweets_tweet quote
               WHERE quote_of_id = %(id)s AND NOT {mutes("quote.author_id")}"""
    return page_of_cards(rows, viewer=viewer, window=window, id=card.shown_id)


PINNED = """SELECT id FROM tweets_tweet WHERE author_id = %(author)s AND pinned_at IS NOT NULL
            ORDER BY pinned_at DESC"""


def pinned(*, viewer: Account | None, account: Account) -> list[Card]:
    ids = db.column(PINNED, {"author": account.pk})
    return list(cards(viewer=viewer, ids=ids).values()) if ids else []
