from functools import partial

from accounts.models import Account
from core import db
from core.paging import Page, Window
from timelines import candidates, lists, rules
from timelines.reading import Entry, Source, cached_above, read_page
from tweets.text import fold_tag


def home(*, reader: Account, window: Window) -> Page[Entry]:
    source = _through_list(
        lists.home_key(reader.pk),
        candidates.WAITING_FOR_HOME,
        reader,
        partial(candidates.home, reader.pk),
    )
    return read_page(viewer=reader, window=window, source=source, rule=rules.HOME, fold=True)


def profile(
    *,
    viewer: Account | None,
    account: Account,
    window: Window,
    replies: bool = True,
    retweets: bool = True,
    tag: str | None = None,
) -> Page[Entry]:
    source: Source = partial(candidates.by_author, account.pk)
    if tag:
        source = partial(candidates.tagged_by_author, fold_tag(tag), account.pk)
    else:
        list_key = lists.author_key(account.pk)
        source = _through_list(list_key, candidates.WAITING_FOR_PROFILE, account, source)
    conditions = ["true" if replies else rules.NOT_A_REPLY]
    conditions += [] if retweets else [rules.NOT_A_RETWEET]
    return read_page(viewer=viewer, window=window, source=source, rule=" AND ".join(conditions))


def _through_list(list_key: str, waiting_sql: str, account: Account, from_sql: Source) -> Source:
    # SQL comes first. A tweet whose event has gone by then is in the list when that is read.
    [(version, waiting)] = db.rows(waiting_sql, {"id": account.pk})
    cached = lists.read(list_key, version, lambda depth: from_sql(Window(depth)))
    return cached_above(cached, waiting, from_sql)


def public(*, viewer: Account | None, window: Window) -> Page[Entry]:
    return read_page(viewer=viewer, window=window, source=candidates.public, rule=rules.PUBLIC)


def hashtag(*, viewer: Account | None, tag: str, window: Window) -> Page[Entry]:
    source = partial(candidates.tagged, fold_tag(tag))
    return read_page(viewer=viewer, window=window, source=source, rule=rules.HASHTAG)
