"""Mastodon's five CSV files: how each is written, read and applied.

What its columns cannot say (the end of a mute, a list's rule for replies) goes in one more, which
Mastodon passes over. That one is written only when it is needed.
"""

from collections.abc import Iterator
from datetime import UTC
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _

from accounts.actions import lists, relations
from accounts.endings import IN_FORCE
from accounts.list_queries import lists_of
from accounts.lists import List, ListMember, RepliesPolicy
from accounts.models import Account, Block, Follow, FollowRequest, Mute
from core import db
from core.errors import Refused
from syndication.models import Feed
from transfer.csvs.cells import Cell
from transfer.models import Import, Kind, Row
from transfer.report import BadRow
from tweets.actions import reactions
from tweets.models import Bookmark
from tweets.visibility import MAY_SEE, TWEETS

ADDRESS = "account_address"
TRUTHS = dict.fromkeys(("true", "t", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "f", "0", "no", "off"), False
)

Lines = Iterator[tuple[Cell, ...]]


def domain() -> str:
    return urlsplit(settings.SITE_URL).netloc


def address_of(account: Account) -> str:
    return f"{account.username}@{account.domain or domain()}"


def _truth(values: dict[str, str], column: str) -> bool | None:
    written = values.get(column, "")
    if written and written.lower() not in TRUTHS:
        raise BadRow(_("%(cell)r is neither true nor false") % {"cell": written[:40]})
    return TRUTHS.get(written.lower())


def _target(row: Row) -> Account:
    return Account.objects.get(pk=row.key)


class Format:
    file_name: str
    columns: tuple[str, ...]  # as `tables` names them. A file with no header has them in this order
    required: tuple[str, ...] = (ADDRESS,)
    is_newest_first = True

    def lines(self, account: Account) -> Lines:
        raise NotImplementedError

    def options(self, values: dict[str, str]) -> dict[str, Any]:
        """What a row says besides the account or tweet that it names."""
        return {}

    def apply(self, account: Account, row: Row) -> bool:
        """Says whether that changed anything."""
        raise NotImplementedError

    def unlisted(self, job: Import) -> list[Any]:
        """What the account has and the file does not, which overwriting removes."""
        raise NotImplementedError

    def remove(self, account: Account, thing: Any) -> None:
        raise NotImplementedError


def _not_in(job: Import, owned: QuerySet[Any], field: str) -> list[int]:
    named = set(job.rows.values_list("key", flat=True))
    return [id for id in owned.values_list(field, flat=True) if id not in named]


class Follows(Format):
    file_name = "following_accounts.csv"
    columns = (ADDRESS, "show_boosts", "notify_on_new_posts", "languages")

    def _follows(self, account: Account) -> QuerySet[Follow]:
        return Follow.objects.filter(follower=account, followee__suspended_at=None)

    def lines(self, account: Account) -> Lines:
        yield ("Account address", "Show boosts", "Notify on new posts", "Languages")
        for follow in self._follows(account).select_related("followee").order_by("-pk"):
            yield (address_of(follow.followee), follow.show_retweets, follow.notify, "")

    def options(self, values: dict[str, str]) -> dict[str, Any]:
        given = {
            "show_retweets": _truth(values, "show_boosts"),
            "notify": _truth(values, "notify_on_new_posts"),
        }
        return {name: value for name, value in given.items() if value is not None}

    def apply(self, account: Account, row: Row) -> bool:
        same = {"follower": account, "followee": row.key, **row.data}
        if Follow.objects.filter(**same).exists() or FollowRequest.objects.filter(**same).exists():
            return False
        relations.follow(account=account, target=_target(row), **row.data)
        return True

    def unlisted(self, job: Import) -> list[Any]:
        """Feeds stay, as they have a file of their own."""
        is_feed = Exists(Feed.objects.filter(account=OuterRef("followee")))
        return _not_in(job, self._follows(job.account).filter(~is_feed), "followee")

    def remove(self, account: Account, thing: Any) -> None:
        # The same as an unfollow, but that the bot rules do not take it for churn.
        relations.remove_follower(account=Account(pk=thing), target=account)


class Mutes(Format):
    file_name = "muted_accounts.csv"
    columns = (ADDRESS, "hide_notifications", "expires_at")

    def _mutes(self, account: Account) -> QuerySet[Mute]:
        return Mute.objects.filter(IN_FORCE, account=account, target__approved=True)

    def lines(self, account: Account) -> Lines:
        mutes = self._mutes(account).select_related("target").order_by("-pk")
        width = 3 if any(mute.expires_at for mute in mutes) else 2
        yield ("Account address", "Hide notifications", "Expires at")[:width]
        for mute in mutes:
            end = f"{mute.expires_at:%Y-%m-%dT%H:%M:%SZ}" if mute.expires_at else ""
            yield (address_of(mute.target), mute.hides_notifications, end)[:width]

    def options(self, values: dict[str, str]) -> dict[str, Any]:
        end = None
        if written := values.get("expires_at"):
            try:
                moment = parse_datetime(written)
            except ValueError:
                moment = None
            if moment is None:
                cause = _("%(cell)r is not a date like 2030-10-01T04:02:16Z")
                raise BadRow(cause % {"cell": written[:40]})
            end = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return {"hides": _truth(values, "hide_notifications") is not False, "end": end}

    def apply(self, account: Account, row: Row) -> bool:
        hides, end = row.data["hides"], row.data["end"]
        seconds = ceil(end - timezone.now().timestamp()) if end is not None else 0
        if end is not None and seconds <= 0:
            raise Refused(_("This mute has ended."))
        for mute in self._mutes(account).filter(target=row.key, hides_notifications=hides):
            if abs((mute.expires_at.timestamp() if mute.expires_at else 0) - (end or 0)) < 2:
                return False
        relations.mute(
            account=account, target=_target(row), seconds=seconds, hides_notifications=hides
        )
        return True

    def unlisted(self, job: Import) -> list[Any]:
        return _not_in(job, self._mutes(job.account), "target")

    def remove(self, account: Account, thing: Any) -> None:
        relations.unmute(account=account, target=Account(pk=thing))


class Blocks(Format):
    file_name = "blocked_accounts.csv"
    columns = (ADDRESS,)

    def _blocks(self, account: Account) -> QuerySet[Block]:
        return Block.objects.filter(account=account, target__approved=True)

    def lines(self, account: Account) -> Lines:
        for block in self._blocks(account).select_related("target").order_by("-pk"):
            yield (address_of(block.target),)

    def apply(self, account: Account, row: Row) -> bool:
        if self._blocks(account).filter(target=row.key).exists():
            return False
        relations.block(account=account, target=_target(row))
        return True

    def unlisted(self, job: Import) -> list[Any]:
        return _not_in(job, self._blocks(job.account), "target")

    def remove(self, account: Account, thing: Any) -> None:
        relations.unblock(account=account, target=Account(pk=thing))


class Lists(Format):
    """A list is known by its title. A row with a rule and no address is an empty list."""

    file_name = "lists.csv"
    columns = ("list_name", ADDRESS, "replies_policy")
    required = ("list_name", ADDRESS)
    is_newest_first = False

    def _members(self, account: Account) -> QuerySet[ListMember]:
        return ListMember.objects.filter(list__owner=account, account__suspended_at=None)

    def lines(self, account: Account) -> Lines:
        owned = lists_of(account)
        addresses: dict[int, list[str]] = {one.pk: [] for one in owned}
        for member in self._members(account).select_related("account").order_by("pk"):
            addresses.setdefault(member.list_id, []).append(address_of(member.account))
        for one in owned:
            for address in addresses[one.pk] or [""]:
                is_plain = address and one.replies_policy == RepliesPolicy.LIST
                yield (one.title, address, one.replies_policy)[: 2 if is_plain else 3]

    def options(self, values: dict[str, str]) -> dict[str, Any]:
        title, policy = " ".join(values["list_name"].split()), values.get("replies_policy", "")
        if not 0 < len(title) <= lists.LONGEST_TITLE or "\0" in title:
            cause = _("a list's title is 1 to %(most)d characters")
            raise BadRow(cause % {"most": lists.LONGEST_TITLE})
        if policy and policy not in RepliesPolicy.values:
            raise BadRow(_("%(cell)r is not followed, list or none") % {"cell": policy[:40]})
        return {"title": title, "policy": policy or RepliesPolicy.LIST}

    def apply(self, account: Account, row: Row) -> bool:
        title = row.data["title"]
        if self._members(account).filter(list__title=title, account=row.key).exists():
            return False
        known = lists_of(account).filter(title=title).first()
        made = known or lists.create(owner=account, title=title, replies_policy=row.data["policy"])
        if row.key:
            lists.add_members(owner=account, id=made.pk, account_ids=[row.key])
        return bool(row.key or not known)

    def unlisted(self, job: Import) -> list[Any]:
        named = {(data.get("title"), key) for data, key in job.rows.values_list("data", "key")}
        titles = {title for title, _key in named if title}
        members = self._members(job.account).filter(list__title__in=titles).select_related("list")
        return [one for one in lists_of(job.account) if one.title not in titles] + [
            one for one in members if (one.list.title, one.account_id) not in named
        ]

    def remove(self, account: Account, thing: Any) -> None:
        if isinstance(thing, List):
            lists.delete(owner=account, id=thing.pk)
        else:
            lists.remove_members(owner=account, id=thing.list_id, account_ids=[thing.account_id])


SEEN_BOOKMARKS = f"""
SELECT seen.* FROM (SELECT %(viewer)s AS id) viewer
JOIN tweets_bookmark bookmark ON bookmark.account_id = viewer.id, LATERAL (
    SELECT tweet.id, author.username FROM {TWEETS}
    WHERE tweet.id = bookmark.tweet_id AND {MAY_SEE} LIMIT 1) seen
ORDER BY bookmark.id DESC
"""


class Bookmarks(Format):
    file_name = "bookmarks.csv"
    columns = required = ("#uri",)

    def lines(self, account: Account) -> Lines:
        for id, username in db.rows(SEEN_BOOKMARKS, {"viewer": account.pk}):
            yield (f"{settings.SITE_URL}/@{username}/{id}",)

    def apply(self, account: Account, row: Row) -> bool:
        if Bookmark.objects.filter(account=account, tweet=row.key).exists():
            return False
        reactions.bookmark(account=account, id=row.key)
        return True

    def unlisted(self, job: Import) -> list[Any]:
        """One that is hidden for now is in no exported file, and stays."""
        seen = db.column(SEEN_BOOKMARKS, {"viewer": job.account_id})
        return _not_in(job, Bookmark.objects.filter(account=job.account, tweet__in=seen), "tweet")

    def remove(self, account: Account, thing: Any) -> None:
        reactions.unbookmark(account=account, id=thing)


FORMATS: dict[str, Format] = {
    Kind.FOLLOWS: Follows(),
    Kind.MUTES: Mutes(),
    Kind.BLOCKS: Blocks(),
    Kind.LISTS: Lists(),
    Kind.BOOKMARKS: Bookmarks(),
}
