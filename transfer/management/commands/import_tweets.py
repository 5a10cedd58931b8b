from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandError, CommandParser

from transfer import tweet_rows
from transfer.command import ImportCommand
from transfer.report import Report
from transfer.tables import Row
from transfer.tweets import import_tweets

LONGEST_SOURCE = 100


class Command(ImportCommand):
    help = (
        "Import tweets from a file with the columns id, author, created_at, text, "
        "reply_to, retweet_of, quote_of, visibility, warning and language."
    )
    noun = "tweets"
    required_columns = tweet_rows.REQUIRED
    vital_columns = tweet_rows.VITAL

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--source", default="import", help="a name for files whose ids clash with earlier ones"
        )
        parser.add_argument(
            "--as-members",
            action="store_true",
            help="the file's names are those of this site's members: post as them too",
        )

    def run_import(self, rows: Iterable[Row], report: Report, options: dict[str, Any]) -> None:
        if not 0 < len(options["source"]) <= LONGEST_SOURCE:
            raise CommandError(f"--source must be 1 to {LONGEST_SOURCE} characters.")
        import_tweets(rows, report, source=options["source"], as_members=options["as_members"])
