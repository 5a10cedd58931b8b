"""Mastodon's scopes, and what the consent page says that each one allows."""

from django.utils.translation import gettext_lazy as _

DEFAULT = "read"

_ADMIN_SUBJECTS = (
    *("", ":accounts", ":reports", ":domain_allows", ":domain_blocks", ":ip_blocks"),
    *(":email_domain_blocks", ":canonical_email_blocks"),
)

WORDING = {
    "read": _("Read everything that you can, direct messages included"),
    "write": _("Tweet, send messages, and change your profile and settings"),
    "follow": _("See and change whom you follow, mute and block"),
    "push": _("Send your notifications to your device"),
    "profile": _("See who you are"),
    "read:accounts": _("See your profile"),
    "read:blocks": _("See your blocks"),
    "read:bookmarks": _("See your bookmarks"),
    "read:favourites": _("See your likes"),
    "read:filters": _("See your muted words"),
    "read:follows": _("See your follows"),
    "read:lists": _("See your lists"),
    "read:mutes": _("See your mutes"),
    "read:notifications": _("See your notifications"),
    "read:search": _("Search as you"),
    "read:statuses": _("Read the tweets that you can, direct messages included"),
    "write:accounts": _("Change your profile"),
    "write:blocks": _("Change your blocks"),
    "write:bookmarks": _("Change your bookmarks"),
    "write:favourites": _("Change your likes"),
    "write:filters": _("Change your muted words"),
    "write:follows": _("Change your follows"),
    "write:lists": _("Change your lists"),
    "write:mutes": _("Change your mutes"),
    "write:notifications": _("Change your notifications"),
    "write:conversations": _("Tidy your inbox"),
    "write:media": _("Upload photos and video"),
    "write:reports": _("Report people as you"),
    "write:statuses": _("Tweet, send messages, and edit or delete them"),
    # No endpoint needs these. Some apps ask every server for them, and must still sign in.
    **{
        f"admin:{verb}{subject}": _("Use any admin rights that you have in the API")
        for verb in ("read", "write")
        for subject in _ADMIN_SUBJECTS
    },
}


def parse(scope: str | None) -> list[str]:
    # Apps that were written from a query string send its pluses in JSON too.
    return list(dict.fromkeys((scope or "").replace("+", " ").split())) or [DEFAULT]


def in_words(scope: str) -> list[str]:
    return list(dict.fromkeys(str(WORDING.get(name, name)) for name in scope.split()))
