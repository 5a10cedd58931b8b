from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0004_privacy"),
    ]

    operations = [
        migrations.AddField(
            model_name="activity",
            name="is_counted",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="like",
            name="is_counted",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="tweet",
            name="counts_as_response",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="tweet",
            name="counts_for_author",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="vote",
            name="is_counted",
            field=models.BooleanField(db_default=True, default=True),
        ),
    ]
