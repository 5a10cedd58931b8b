from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Site"

    def ready(self) -> None:
        # Every process must know every handler: an action writes an event for each one.
        autodiscover_modules("jobs")
