from itertools import islice
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand

from core.redis import key, queue_store, timeline_store


class Command(BaseCommand):
    help = "Migrate a database that was put back to an earlier state, and empty the caches."

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        # Ids and versions will be handed out a second time, and must not meet what they named.
        for store in (queue_store(), timeline_store()):
            names = store.scan_iter(key("*"), count=1000)
            while batch := list(islice(names, 1000)):
                store.unlink(*batch)
