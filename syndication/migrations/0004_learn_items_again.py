"""Each feed's next check reads it whole, and stores the other digests of the items it has seen."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("syndication", "0003_feed_has_one_digest_an_item")]
    operations = [
        migrations.RunSQL(
            """UPDATE syndication_feed
               SET has_one_digest_an_item = true, etag = '', last_modified = ''""",
            migrations.RunSQL.noop,
        )
    ]
