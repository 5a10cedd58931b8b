from django.db import migrations


class Migration(migrations.Migration):
    operations = [
        migrations.RunSQL(
            sql=[
                "CREATE SEQUENCE id_sequence MINVALUE 0 MAXVALUE 65535 CYCLE",
                # A replica can run this one, as it draws on no sequence.
                """
                CREATE FUNCTION clock_id() RETURNS bigint LANGUAGE sql VOLATILE AS $$
                    SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint * 65536
                $$
                """,
                """
                CREATE FUNCTION next_id() RETURNS bigint LANGUAGE sql VOLATILE AS $$
                    SELECT clock_id() + nextval('id_sequence')
                $$
                """,
            ],
            reverse_sql=["DROP FUNCTION next_id, clock_id", "DROP SEQUENCE id_sequence"],
        )
    ]
