from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tweets", "0002_hold")]

    operations = [
        migrations.AddField(
            model_name="postkey",
            name="from_draft",
            field=models.BooleanField(db_default=False),
        ),
    ]
