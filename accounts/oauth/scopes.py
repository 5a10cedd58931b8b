"""Mastodon's scopes, and what the consent page says that each one allows."""

DEFAULT = "read"

_SUBJECTS = {
    "accounts": "your profile",
    "blocks": "your blocks",
    "bookmarks": "your bookmarks",
    "favourites": "your likes",
    "filters": "your muted words",
    "follows": "your follows",
    "lists": "your lists",
    "mutes": "your mutes",
    "notifications": "your notifications",
}
_ADMIN_SUBJECTS = (
    *("", ":accounts", ":reports", ":domain_allows", ":domain_blocks", ":ip_blocks"),
    *(":email_domain_blocks", ":canonical_email_blocks"),
)

WORDING = {
    "read": "Read everything that you can, direct messages included",
    "write": "Tweet, send messages, and change your profile and settings",
    "follow": "See and change whom you follow, mute and block",
    "push": "Send your notifications to your device",
    "profile": "See who you are",
    **{f"read:{name}": f"See {subject}" for name, subject in _SUBJECTS.items()},
    "read:search": "Search as you",
    "read:statuses": "Read the tweets that you can, direct messages included",
    **{f"write:{name}": f"Change {subject}" for name, subject in _SUBJECTS.items()},
    "write:conversations": "Tidy your inbox",
    "write:media": "Upload photos and video",
    "write:reports": "Report people as you",
    "write:statuses": "Tweet, send messages, and edit or delete them",
    # No endpoint needs these. Some apps ask every server for them, and must still sign in.
    **{
        f"admin:{verb}{subject}": "Use any admin rights that you have in the API"
        for verb in ("read", "write")
        for subject in _ADMIN_SUBJECTS
    },
}


def parse(scope: str | None) -> list[str]:
    # Apps that were written from a query string send its pluses in JSON too.
    return list(dict.fromkeys((scope or "").replace("+", " ").split())) or [DEFAULT]


def in_words(scope: str) -> list[str]:
    return list(dict.fromkeys(WORDING.get(name, name) for name in scope.split()))
