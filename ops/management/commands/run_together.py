import logging
import os
import signal
from threading import Thread
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandParser

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Run commands that mostly sleep in one process, to save memory. They stop together."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("main", help="a command with its arguments, which gets the signals")
        parser.add_argument("others", nargs="*", help="commands that can be ended at any point")

    def handle(self, *args: Any, main: str, others: list[str], **options: Any) -> None:
        for name in others:
            Thread(target=_run_or_stop_all, args=[name], daemon=True).start()
        call_command(*main.split(), verbosity=0)


def _run_or_stop_all(name: str) -> None:
    try:
        call_command(name)
    except Exception:
        logger.exception("A command failed, so its process stops.")
    os.kill(os.getpid(), signal.SIGTERM)
