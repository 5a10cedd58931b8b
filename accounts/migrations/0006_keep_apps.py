from django.db import migrations


class Migration(migrations.Migration):
    """The task that pruned apps is gone, so a run of it that waits would fail."""

    dependencies = [
        ("accounts", "0005_private_accounts_and_counted_follows"),
        ("core", "0002_initial"),
    ]

    operations = [
        migrations.RunSQL(
            sql=[
                """DELETE FROM core_event
                   WHERE handler = 'core.run_task' AND payload ->> 'task' = 'prune_apps'""",
                "DELETE FROM core_taskrun WHERE name = 'prune_apps'",
            ],
            reverse_sql=migrations.RunSQL.noop,
        )
    ]
