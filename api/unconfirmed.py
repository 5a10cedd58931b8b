"""Keeps someone who has yet to confirm their address from the writes that reach other people.

A write is closed to them unless it is listed here. `web.unconfirmed` is the pages' list.
"""

import re

from accounts import addresses
from accounts.models import Account

OWN_BUSINESS = re.compile(
    r"""/api/v[12]/(
          (emails|filters|lists|markers|notifications|notices|push|conversations)(/.*)?
        | (accounts|statuses)/[^/]+/(un\w+|mute|block|bookmark|remove_from_followers)
        | follow_requests/[^/]+/reject | promotions/([^/]+/hide|preferences)
    )/?""",
    re.VERBOSE,
)


def check(account: Account, *, method: str, path: str) -> None:
    if method not in ("GET", "DELETE") and not OWN_BUSINESS.fullmatch(path):
        addresses.check_may_write(account)
