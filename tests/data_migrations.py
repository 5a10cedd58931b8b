from django.db import connection
from django.db.migrations.loader import MigrationLoader


def run_again(app, name):
    """Run a migration that changes only rows, on those that a test has stored."""
    loader = MigrationLoader(connection)
    [key] = [key for key in loader.graph.nodes if key[0] == app and key[1].endswith(name)]
    with connection.schema_editor() as editor:
        loader.graph.nodes[key].apply(loader.project_state(key, at_end=False), editor)
