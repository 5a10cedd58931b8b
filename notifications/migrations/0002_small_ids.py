from django.db import migrations, models

import notifications.ids


class Migration(migrations.Migration):
    dependencies = [("notifications", "0001_initial")]

    operations = [
        migrations.RunSQL(
            sql=[
                "CREATE SEQUENCE notification_id_sequence",
                """
                CREATE FUNCTION next_notification_id() RETURNS bigint LANGUAGE sql VOLATILE AS $$
                    SELECT setval('notification_id_sequence', greatest(
                        nextval('notification_id_sequence'),
                        (extract(epoch FROM clock_timestamp()) * 1000000)::bigint))
                $$
                """,
            ],
            reverse_sql=[
                "DROP FUNCTION next_notification_id",
                "DROP SEQUENCE notification_id_sequence",
            ],
        ),
        migrations.AlterField(
            model_name="notification",
            name="id",
            field=models.BigIntegerField(
                db_default=notifications.ids.NextId(), primary_key=True, serialize=False
            ),
        ),
    ]
