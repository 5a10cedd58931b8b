from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings

from accounts.lists import List
from accounts.models import Account
from core import db
from core.ids import IDS_IN_A_SECOND
from core.paging import Page, Window
from timelines import candidates, lists, rules
from timelines.edges import TO_HOMES, TO_LISTS, Edges, reader_of_list
from timelines.fan_out import FAN_OUT
from timelines.reading import Entry, Source, Stretch, bounds, from_sql, read_page, through_list
from tweets.queries import Rider
from tweets.text import fold_tag


class Unpushed(NamedTuple):
    """What a list cannot know. It must be read before the list is.

    A tweet whose event has gone by then is in the list, or behind a note there or a celebrity here.
    """

    version: int
    waiting_ids: list[int]
    celebrities: Sequence[Sequence[int]] = ()  # (author, the newest tweet that was not pushed)


def _unpushed_along(kind: Edges, row: str, also: str = "false") -> str:
    return f"""
{row}.timeline_version,
ARRAY(
    SELECT subject_id FROM core_event
    WHERE handler = '{FAN_OUT}' AND ({also} OR (
        SELECT true FROM {kind.table}
        WHERE {kind.timeline} = {row}.id AND {kind.author} = actor_id))
),
ARRAY(SELECT ARRAY[author_id, until_id] FROM timelines_celebrity {kind.join(f"{row}.id")})"""


# Columns for a row named `account`, so that the statement that finds who is asking can get them.
UNPUSHED_AT_HOME = _unpushed_along(TO_HOMES, "account", also="actor_id = account.id")

UNPUSHED_ON_PROFILE = f"""
account.timeline_version,
ARRAY(SELECT subject_id FROM core_event WHERE handler = '{FAN_OUT}' AND actor_id = account.id)"""

UNPUSHED_IN_LIST = f"""
SELECT {_unpushed_along(TO_LISTS, "list")} FROM accounts_list list WHERE id = %(id)s"""


def _unpushed(columns: str, account: Account) -> Unpushed:
    sql = f"SELECT {columns} FROM accounts_account account WHERE id = %(id)s"
    return Unpushed(*db.rows(sql, {"id": account.pk})[0])


def _cached(list_key: str, unpushed: Unpushed, rebuild: lists.Rebuild) -> lists.CachedList | None:
    cached = lists.read(list_key, unpushed.version, rebuild)
    if cached:
        if unpushed.waiting_ids:
            cached.ids.extend(unpushed.waiting_ids)
            cached.ids.sort()
        for author_id, until_id in unpushed.celebrities:
            cached.pulls[author_id] = max(until_id, cached.pulls.get(author_id, 0))
    return cached


def home(
    *, reader: Account, window: Window, unpushed: Unpushed | None = None, rider: Rider | None = None
) -> Page[Entry]:
    """`unpushed` is `UNPUSHED_AT_HOME`, if the caller has read it during this request."""
    cached = None
    if settings.FANOUT_PLAN != "pull":
        unpushed = unpushed or _unpushed(UNPUSHED_AT_HOME, reader)
        cached = _cached(lists.home_key(reader.pk), unpushed, partial(_rebuild_home, reader.pk))
    stretches = through_list(cached, from_sql(candidates.HOME, account=reader.pk))
    return read_page(
        viewer=reader, window=window, stretches=stretches, rule=rules.HOME, fold=True, rider=rider
    )


LIST_RULE = rules.in_list("%(list)s")


def of_list(*, owner: Account, list: List, window: Window) -> Page[Entry]:
    cached = None
    if settings.FANOUT_PLAN != "pull":
        for row in db.rows(UNPUSHED_IN_LIST, {"id": list.pk}):  # none, if it was just deleted
            key = lists.home_key(reader_of_list(list.pk))
            cached = _cached(key, Unpushed(*row), partial(_rebuild_list, list.pk))
    stretches = [
        stretch._replace(source=partial(_naming_list, list.pk, stretch.source))
        for stretch in through_list(cached, from_sql(candidates.LIST))
    ]
    return read_page(viewer=owner, window=window, stretches=stretches, rule=LIST_RULE, fold=True)


def _naming_list(id: int, source: Source, window: Window) -> tuple[str, dict[str, Any]] | None:
    """Adds the parameter that a list's candidates and its rule both take."""
    found = source(window)
    return found and (found[0], found[1] | {"list": id})


def _rebuild_sql(newest: str, kind: Edges, timeline: str) -> str:
    # A new cache has had no notes, so it takes one for each running plan that may leave it out.
    # The minute covers the time between this statement's snapshot and its look at the clock. A
    # long `pushed_to` is not searched: pulling costs less.
    return f"""
    SELECT {newest.replace("{order}", "DESC")}, ARRAY(
        SELECT ARRAY[author_id, until_id] FROM timelines_plan {kind.join(timeline)}
        WHERE until_id >= (SELECT clock_id() - {60 * IDS_IN_A_SECOND})
          AND CASE WHEN is_ready AND pushed_count <= 2000 THEN %(reader)s <> ALL(pushed_to)
                   ELSE true END
    )"""


REBUILD_HOME = _rebuild_sql(candidates.HOME, TO_HOMES, "%(account)s")
REBUILD_LIST = _rebuild_sql(candidates.LIST, TO_LISTS, "%(list)s")


def _rebuild(sql: str, depth: int, **params: int) -> tuple[list[int], list[int]]:
    [(ids, plans)] = db.rows(sql, bounds(Window(depth)) | params)
    return ids, [lists.pull_note(author_id, until_id) for author_id, until_id in plans]


def _rebuild_home(account_id: int, depth: int) -> tuple[list[int], list[int]]:
    return _rebuild(REBUILD_HOME, depth, account=account_id, reader=account_id)


def _rebuild_list(list_id: int, depth: int) -> tuple[list[int], list[int]]:
    return _rebuild(REBUILD_LIST, depth, list=list_id, reader=reader_of_list(list_id))


def profile(
    *,
    viewer: Account | None,
    account: Account,
    window: Window,
    replies: bool = True,
    retweets: bool = True,
    tag: str | None = None,
) -> Page[Entry]:
    if tag:
        source = from_sql(candidates.TAGGED_BY_AUTHOR, tag=fold_tag(tag), account=account.pk)
        stretches = [Stretch(source)]
    else:
        unpushed = _unpushed(UNPUSHED_ON_PROFILE, account)
        cached = _cached(
            lists.author_key(account.pk), unpushed, partial(_rebuild_profile, account.pk)
        )
        stretches = through_list(cached, from_sql(candidates.BY_AUTHOR, account=account.pk))
    conditions = ["true" if replies else rules.NOT_A_REPLY]
    conditions += [] if retweets else [rules.NOT_A_RETWEET]
    return read_page(
        viewer=viewer, window=window, stretches=stretches, rule=" AND ".join(conditions)
    )


def _rebuild_profile(author_id: int, depth: int) -> tuple[list[int], list[int]]:
    sql = "SELECT " + candidates.BY_AUTHOR.replace("{order}", "DESC")
    return db.column(sql, bounds(Window(depth)) | {"account": author_id})[0], []


def public(*, viewer: Account | None, window: Window) -> Page[Entry]:
    stretches = [Stretch(from_sql(candidates.PUBLIC))]
    return read_page(viewer=viewer, window=window, stretches=stretches, rule=rules.PUBLIC)


def hashtag(*, viewer: Account | None, tag: str, window: Window) -> Page[Entry]:
    stretches = [Stretch(from_sql(candidates.TAGGED, tag=fold_tag(tag)))]
    return read_page(viewer=viewer, window=window, stretches=stretches, rule=rules.HASHTAG)
