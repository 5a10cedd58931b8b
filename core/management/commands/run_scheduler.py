import itertools
import logging
import time
from typing import Any

from django.core.management.base import BaseCommand
from django.db import close_old_connections

from core.errors import OUTAGES
from core.tasks import queue_due_tasks, wake_for_due_events

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_TASK_CHECKS = 15


class Command(BaseCommand):
    help = "Queue periodic tasks, and wake workers for events that are due. Runs until stopped."

    def handle(self, *args: Any, **options: Any) -> None:
        for second in itertools.count():
            try:
                wake_for_due_events()
                if second % SECONDS_BETWEEN_TASK_CHECKS == 0:
                    queue_due_tasks()
            except OUTAGES as outage:
                logger.warning("The scheduler waits for a store: %s", outage)
            close_old_connections()
            time.sleep(1)
