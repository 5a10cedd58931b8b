from typing import Any

from django.core.management.base import BaseCommand, CommandError

from core.errors import Refused


class ActionCommand(BaseCommand):
    """A command that tells of an action's refusal in one line, without a traceback."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refused as refusal:
            raise CommandError(refusal.message) from refusal
