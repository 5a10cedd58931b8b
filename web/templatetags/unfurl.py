"""Open Graph tags, by which other sites and chat apps show a link to ours.

Only a page for someone who is signed out has them, so they never say more than anyone may see.
"""

from urllib.parse import urljoin

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from accounts.models import Account
from core.models import Site
from tweets.media.links import links_to
from tweets.media.models import Item
from tweets.models import Tweet

register = template.Library()

LONGEST_DESCRIPTION = 300


@register.simple_tag
def unfurl_site(site: Site | None) -> str:
    """A page that tells of an outage has no site."""
    return _tags(site, "website", site.name, site.tagline, "") if site else ""


@register.simple_tag
def unfurl_profile(site: Site, account: Account) -> SafeString:
    title, path = f"{account.shown_name} ({account})", account.get_absolute_url()
    return _tags(site, "profile", title, account.bio, path, account.avatar_url)


@register.simple_tag
def unfurl_tweet(site: Site, tweet: Tweet) -> SafeString:
    """What is behind a warning stays behind it."""
    author, is_covered = tweet.author, tweet.warning or tweet.sensitive
    items = [] if is_covered else Item.all_in(tweet.media)
    picture = links_to(items[0], tweet).preview if items else author.avatar_url
    title, text = f"{author.shown_name} ({author})", tweet.warning or tweet.text
    path = tweet.get_absolute_url()
    return _tags(site, "article", title, text, path, picture, is_large=bool(items))


def _tags(
    site: Site,
    kind: str,
    title: str,
    text: str,
    path: str,
    picture: str = "",
    *,
    is_large: bool = False,
) -> SafeString:
    picture = picture or (site.logo.url if site.logo else static("images/icon-512.png"))
    description = Truncator(text).chars(LONGEST_DESCRIPTION)
    facts = {
        "type": kind,
        "site_name": site.name,
        "title": title,
        "description": description,
        "url": path and settings.SITE_URL + path,
        "image": urljoin(settings.SITE_URL, picture),
    }
    tags = format_html_join(
        "", '<meta property="og:{}" content="{}">', (fact for fact in facts.items() if fact[1])
    )
    others = '{}<meta name="description" content="{}"><meta name="twitter:card" content="{}">'
    return format_html(others, tags, description, "summary_large_image" if is_large else "summary")
