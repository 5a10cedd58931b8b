from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tweets", "0003_postkey_from_draft"),
    ]

    operations = [
        migrations.AddField(
            model_name="tweet",
            name="quote_policy",
            field=models.CharField(
                choices=[
                    ("public", "Anyone"),
                    ("followers", "My followers"),
                    ("nobody", "Only me"),
                ],
                db_default="public",
                default="public",
                max_length=9,
            ),
        ),
    ]
