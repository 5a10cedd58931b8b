from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("syndication", "0002_addresses_for_adders")]
    operations = [
        migrations.AddField(
            model_name="feed",
            name="has_one_digest_an_item",
            field=models.BooleanField(db_default=False, default=False),
        )
    ]
