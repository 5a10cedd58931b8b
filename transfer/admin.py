from django.contrib import admin

from accounts.admin import SearchedByUsername
from transfer.models import Export, Import


@admin.register(Import)
class ImportAdmin(SearchedByUsername[Import]):
    """It shows no rows and no file: those may be private."""

    list_display = ("id", "account", "kind", "state", "done", "total", "size", "created_at")
    fields = (*list_display, "visibility", "counts", "error")
    list_select_related = ("account",)
    list_filter = ("state", "kind")
    search_fields = ("account",)


@admin.register(Export)
class ExportAdmin(SearchedByUsername[Export]):
    list_display = fields = ("id", "account", "state", "size", "created_at")
    list_select_related = ("account",)
    search_fields = ("account",)
