import django.contrib.postgres.fields
import django.contrib.postgres.indexes
from django.db import migrations, models

from search import indexing

# For names and hashtags, which are indexed in their own tables: no case, and no accents.
FOLD = r"""
CREATE FUNCTION search_fold(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN translate(
    regexp_replace(lower(normalize($1, NFKD)), '[\u0300-\u036f]', '', 'g'), 'øłđħı', 'oldhi')
"""


class Migration(migrations.Migration):
    initial = True

    dependencies = [("tweets", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("words", models.TextField()),
                ("keys", django.contrib.postgres.fields.ArrayField(models.IntegerField())),
            ],
            options={"verbose_name": "index entry", "verbose_name_plural": "index entries"},
        ),
        # Before the index is made, as building one is far quicker than adding to it.
        migrations.RunPython(lambda apps, editor: indexing.fill(), migrations.RunPython.noop),
        migrations.AddIndex(
            "entry", django.contrib.postgres.indexes.GinIndex(fields=["keys"], name="search_keys")
        ),
        # No plan depends on these figures, and gathering them is slow.
        migrations.RunSQL(
            "ALTER TABLE search_entry ALTER keys SET STATISTICS 0, ALTER words SET STATISTICS 0",
            migrations.RunSQL.noop,
        ),
        migrations.RunSQL("CREATE EXTENSION IF NOT EXISTS pg_trgm", migrations.RunSQL.noop),
        migrations.RunSQL([FOLD], "DROP FUNCTION search_fold"),
        migrations.RunSQL(
            """CREATE INDEX search_people ON accounts_account
               USING gin (search_fold(username || ' ' || name) gin_trgm_ops)
               WITH (gin_pending_list_limit = 256)""",
            "DROP INDEX search_people",
        ),
        migrations.RunSQL(
            'CREATE INDEX search_hashtags ON tweets_tagging ((search_fold(tag) COLLATE "C"), tag)',
            "DROP INDEX search_hashtags",
        ),
    ]
