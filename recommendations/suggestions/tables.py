"""What the periodic tasks share, and whose acts count."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction

from core import db

IS_IN_GOOD_STANDING = (
    "approved AND suspended_at IS NULL AND limited_at IS NULL AND suspected_at IS NULL"
)


def is_not_suspected(id: str) -> str:
    """Suspected bots are few, so their ids are hashed once for a statement."""
    return f"{id} NOT IN (SELECT id FROM accounts_account WHERE suspected_at IS NOT NULL)"


@transaction.atomic
def replace_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # Another run waits its turn. Readers do not, and see the old rows until the commit.
    db.execute(f"LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE")
    db.execute(f"DELETE FROM {table}")
    db.copy(table, columns, rows)
    db.execute(f"ANALYZE {table}")
