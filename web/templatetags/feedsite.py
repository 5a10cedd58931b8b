"""Tags and filters that every template has."""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import cache, lru_cache
from html import escape

from django import template
from django.http import HttpRequest
from django.templatetags.static import static
from django.utils import timezone
from django.utils.dates import MONTHS_3
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from lucide.templatetags.lucide import lucide

from accounts.models import Account
from core.models import Site
from core.times import in_words
from tweets.text import to_html

register = template.Library()

ICONS = """
arrow-left arrow-up at-sign bell bell-off bookmark calendar chart-bar chevron-down circle-check
circle-plus compass ellipsis eye-off feather globe heart house image info list lock log-in mail
megaphone menu message-circle moon pencil pin quote repeat-2 rss settings share shield trash-2 user
user-plus users x
""".split()  # noqa: SIM905
HUES = 8
STYLES = (
    "base",
    "layout",
    "tweets",
    "home",
    "writing",
    "screening",
    "people",
    "muting",
    "lists",
    "notifications",
    "media",
    "links",
    "search",
    "explore",
    "keys",
    "promoted",
)


@register.simple_tag
@cache
def styles_and_script() -> SafeString:
    """Made once, as finding each file's hashed name costs more than a card does."""
    link = '<link rel="stylesheet" href="{}">'
    styles = format_html_join("", link, ([static(f"css/{name}.css")] for name in STYLES))
    rest = '{}<script type="module" src="{}"></script><link rel="apple-touch-icon" href="{}">'
    return format_html(rest, styles, static("js/main.js"), static("images/icon-192.png"))


@register.simple_tag
@cache
def icon_sprite() -> SafeString:
    """Every icon's drawing, once a page, so that a card need only point at it."""
    drawings = {name: re.sub(r"^<svg[^>]*>|</svg>$|\n\s*", "", lucide(name)) for name in ICONS}
    symbols = (f'<symbol id="i-{n}" viewBox="0 0 24 24">{d}</symbol>' for n, d in drawings.items())
    return SafeString(f'<svg class="sprite" aria-hidden="true">{"".join(symbols)}</svg>')


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    if name not in ICONS:
        raise ValueError(f"Add {name} to ICONS.")
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def nav_link(
    request: HttpRequest,
    href: str,
    symbol: str,
    label: str,
    badge: int = 0,
    wide_only: bool = False,
    dot: bool = False,
) -> SafeString:
    """A tag, since to include a template for each link costs several times as much."""
    is_current = request.path == href or request.path.startswith(f"{href}/")
    return _nav_link(href, symbol, label, badge, wide_only, dot, is_current)


@lru_cache(maxsize=256)
def _nav_link(
    href: str, symbol: str, label: str, badge: int, wide_only: bool, dot: bool, is_current: bool
) -> SafeString:
    marks = ' aria-current="page"' * is_current + ' class="wide-only"' * wide_only
    count = f'<span class="count">{badge:d}</span>' if badge else ""
    if dot:
        count = '<span class="count dot"><span class="unseen">New</span></span>'
    label = f'<span class="label">{escape(label)}</span>'
    return SafeString(f'<a href="{escape(href)}"{marks}>{icon(symbol)}{label}{count}</a>')


@register.simple_tag
def logo_url(site: Site | None) -> str:
    """A page that tells of an outage has no site."""
    return site.logo.url if site and site.logo else _plain_logo_url()


@cache
def _plain_logo_url() -> str:
    return static("images/logo.svg")


@register.simple_tag
def avatar(account: Account) -> SafeString:
    if account.avatar and not account.suspended_at:  # whose file is withheld
        picture = '<img class="avatar" src="{}" alt="" width="44" height="44" loading="lazy">'
        return format_html(picture, account.avatar.url)
    initial = '<span class="avatar {}" aria-hidden="true">{}</span>'
    return format_html(initial, hue(account), account.username[0].upper())


@register.filter
def hue(account: Account) -> str:
    """The CSS class that colours what stands in for an account's missing pictures."""
    return f"hue-{account.pk % HUES}"


@register.filter
def short_count(count: int) -> str:
    if count < 10_000:
        return f"{count:,}"
    return f"{count // 1000}K" if count < 1_000_000 else f"{count // 100_000 / 10:g}M"


@register.filter
def age(moment: datetime, now: datetime | None = None) -> str:
    now = now or timezone.now()
    minutes = int((now - moment).total_seconds()) // 60
    if minutes < 60:
        return f"{minutes}m" if minutes > 0 else "now"
    if minutes < 24 * 60:
        return f"{minutes // 60}h"
    moment = timezone.localtime(moment)
    day = f"{moment.day} {MONTHS_3[moment.month].title()}"
    return day if moment.year == now.year else f"{day} {moment.year}"


@register.filter
def exact(moment: datetime) -> SafeString:
    return format_html(
        '<time datetime="{}" data-exact>{}</time>', moment.isoformat(), in_words(moment)
    )


@register.filter
def as_factor(factor: float) -> str:
    sign, size = ("×", factor) if factor >= 1 else ("÷", 1 / factor)
    return f"{sign} {size:,.{0 if size >= 10 else 1}f}"


@register.filter
def linked(text: str) -> SafeString:
    """Plain text as paragraphs, with its links, mentions and hashtags live."""
    return to_html(text, absolute=False)


@register.filter
def at(mapping: Mapping[int, SafeString], id: int) -> SafeString:
    return mapping[id]
