from collections.abc import Sequence
from typing import Any

from accounts.models import Account
from accounts.queries import relationships


def with_relations(
    viewer: Account | None, accounts: Sequence[Account]
) -> list[tuple[Account, Any]]:
    """Rows for `people/items.html`: each account, and how the viewer stands to it."""
    ids = [account.pk for account in accounts]
    relations = relationships(viewer=viewer, ids=ids) if viewer and ids else {}
    return [(account, relations.get(account.pk)) for account in accounts]
