from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from django.conf import settings

from accounts.models import Account
from core import db
from core.ids import IDS_IN_A_SECOND
from core.paging import Page, Window
from timelines import candidates, lists, rules
from timelines.fan_out import FAN_OUT
from timelines.reading import Entry, Stretch, bounds, from_sql, read_page, through_list
from tweets.text import fold_tag


class Unpushed(NamedTuple):
    """What a list cannot know. It must be read before the list is.

    A tweet whose event has gone by then is in the list, or behind a note there or a celebrity here.
    """

    version: int
    waiting_ids: list[int]
    celebrities: Sequence[Sequence[int]] = ()  # (author, the newest tweet that was not pushed)


# Columns for a row named `account`, so that the statement that finds who is asking can get them.
UNPUSHED_AT_HOME = f"""
account.timeline_version,
ARRAY(
    SELECT subject_id FROM core_event
    WHERE handler = '{FAN_OUT}' AND (actor_id = account.id OR (
        SELECT true FROM accounts_follow WHERE follower_id = account.id AND followee_id = actor_id))
),
ARRAY(
    SELECT ARRAY[author_id, until_id] FROM timelines_celebrity
    JOIN accounts_follow ON follower_id = account.id AND followee_id = author_id
)"""

UNPUSHED_ON_PROFILE = f"""
account.timeline_version,
ARRAY(SELECT subject_id FROM core_event WHERE handler = '{FAN_OUT}' AND actor_id = account.id)"""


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


def home(*, reader: Account, window: Window, unpushed: Unpushed | None = None) -> Page[Entry]:
    """`unpushed` is `UNPUSHED_AT_HOME`, if the caller has read it during this request."""
    cached = None
    if settings.FANOUT_PLAN != "pull":
        unpushed = unpushed or _unpushed(UNPUSHED_AT_HOME, reader)
        cached = _cached(lists.home_key(reader.pk), unpushed, partial(_rebuild_home, reader.pk))
    stretches = through_list(cached, from_sql(candidates.HOME, account=reader.pk))
    return read_page(viewer=reader, window=window, stretches=stretches, rule=rules.HOME, fold=True)


# A new list has had no notes, so it takes one for each running plan that may leave it out. The
# minute covers the time between this statement's snapshot and its look at the clock. A long
# `pushed_to` is not searched: pulling costs less.
REBUILD_HOME = f"""
SELECT {candidates.HOME.replace("{order}", "DESC")}, ARRAY(
    SELECT ARRAY[author_id, until_id] FROM timelines_plan
    JOIN accounts_follow ON follower_id = %(account)s AND followee_id = author_id
    WHERE until_id >= (SELECT next_id() - {60 * IDS_IN_A_SECOND})
      AND CASE WHEN is_ready AND pushed_count <= 2000 THEN %(account)s <> ALL(pushed_to)
               ELSE true END
)"""


def _rebuild_home(reader_id: int, depth: int) -> tuple[list[int], list[int]]:
    [(ids, plans)] = db.rows(REBUILD_HOME, bounds(Window(depth)) | {"account": reader_id})
    return ids, [lists.pull_note(author_id, until_id) for author_id, until_id in plans]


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
