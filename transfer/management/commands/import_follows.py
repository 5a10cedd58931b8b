from collections.abc import Iterable
from typing import Any

from transfer import follows
from transfer.command import ImportCommand
from transfer.report import Report
from transfer.tables import Row


class Command(ImportCommand):
    help = "Import follows from a file with the columns follower and followee (usernames)."
    noun = "follows"
    required_columns = follows.COLUMNS

    def run_import(self, rows: Iterable[Row], report: Report, options: dict[str, Any]) -> None:
        follows.import_follows(rows, report)
