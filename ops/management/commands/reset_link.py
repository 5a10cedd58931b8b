from typing import Any

from django.core.management.base import CommandParser

from accounts.actions import recovery
from core.commands import ActionCommand


class Command(ActionCommand):
    help = "Print a link with which someone can choose a new password, once, within 3 days."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        self.stdout.write(recovery.reset_link(user=recovery.user_named(name)))
