from typing import Any

from django.conf import settings
from django_rq.management.commands import rqworker


class Command(rqworker.Command):
    help = "Run an RQ worker on the queues named, or on all of them."

    def handle(self, *queues: Any, **options: Any) -> None:
        super().handle(*(queues or settings.RQ_QUEUES), **options)  # type: ignore[no-untyped-call]
