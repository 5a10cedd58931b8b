from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0002_initial")]

    operations = [
        # Every timeline read looks through the waiting events, so dead rows must not pile up.
        # Truncating the table would lock those reads out.
        migrations.RunSQL(
            sql="""
            ALTER TABLE core_event SET (
                autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500,
                vacuum_truncate = false
            )
            """,
            reverse_sql=migrations.RunSQL.noop,
        )
    ]
