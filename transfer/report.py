from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

ALREADY_THERE = "already there"


class BadRow(Exception):
    """Why one row cannot be imported. The others still are."""


@dataclass
class Report:
    """What became of each row. Bad rows and progress are passed on as they happen."""

    on_bad_row: Callable[[int, str], None] = lambda line, cause: None
    on_progress: Callable[[int, int], None] = lambda done, total: None
    on_wait: Callable[[], None] = lambda: None
    imported: int = 0
    new_accounts: int = 0
    bad_rows: int = 0
    notes: Counter[str] = field(default_factory=Counter)

    def bad_row(self, line: int, cause: str) -> None:
        self.bad_rows += 1
        self.on_bad_row(line, cause)
