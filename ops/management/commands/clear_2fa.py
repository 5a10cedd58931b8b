from typing import Any

from django.core.management.base import CommandParser

from accounts.actions import recovery
from core.commands import ActionCommand


class Command(ActionCommand):
    help = "Turn off someone's two-factor authentication, so that their password alone signs in."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        recovery.clear_two_factor(user=recovery.user_named(name))
        self.stdout.write(f"Cleared 2FA for {name}.")
