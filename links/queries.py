from collections.abc import Sequence

from accounts.models import Account
from core.errors import NotFound
from core.paging import Page, Window, paginate
from links import addresses, clicks
from links.models import BlockedDomain, ShortLink


def block_on(url: str) -> BlockedDomain | None:
    labels = addresses.domain_of(url).split(".")
    enclosing = [".".join(labels[start:]) for start in range(len(labels))]
    return BlockedDomain.objects.filter(domain__in=enclosing).first()


def links_of(*, owner: Account, window: Window) -> Page[ShortLink]:
    page = paginate(ShortLink.objects.filter(owner=owner), window)
    _add_waiting_clicks(page.items)
    return page


def get_link(*, owner: Account, id: int) -> ShortLink:
    if link := ShortLink.objects.filter(owner=owner, pk=id).first():
        _add_waiting_clicks([link])
        return link
    raise NotFound


def _add_waiting_clicks(links: Sequence[ShortLink]) -> None:
    for link, more in zip(links, clicks.waiting([link.code for link in links]), strict=True):
        link.clicks += more
