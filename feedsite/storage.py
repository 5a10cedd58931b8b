from django.contrib.staticfiles.storage import ManifestStaticFilesStorage


class HashedStaticFiles(ManifestStaticFilesStorage):
    """Names each static file by its content, in the `import` lines of ES modules too."""

    support_js_module_import_aggregation = True
