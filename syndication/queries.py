from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Account, Follow
from core.errors import NotFound
from core.paging import Page, Window, paginate
from syndication.models import Address, Feed


def follows_of_feeds(account: Account) -> QuerySet[Follow]:
    is_feed = Exists(Feed.objects.filter(account=OuterRef("followee")))
    return Follow.objects.filter(is_feed, follower=account, followee__suspended_at=None)


def followed(*, account: Account, window: Window) -> Page[Feed]:
    page = paginate(follows_of_feeds(account), window)
    ids = [follow.followee_id for follow in page.items]
    feeds = Feed.objects.select_related("account").in_bulk(ids)
    return Page([feeds[id] for id in ids], page.newest_id, page.oldest_id, page.is_full)


def get_followed(*, account: Account, id: int) -> Feed:
    if follows_of_feeds(account).filter(followee_id=id).exists():
        return Feed.objects.select_related("account").get(pk=id)
    raise NotFound


def error_for(*, viewer: Account | None, account: Account) -> str:
    """Why a feed is failing, if the viewer follows it. A person's profile costs no query."""
    if not (viewer and account.bot and account.user_id is None):
        return ""
    is_followed = Exists(Follow.objects.filter(follower=viewer, followee=account))
    feed = Feed.objects.filter(is_followed, account=account).first()
    return feed.error if feed else ""


def feed_at(url: str) -> Feed | None:
    address = Address.objects.select_related("feed__account").filter(url=url).first()
    return address.feed if address else None
