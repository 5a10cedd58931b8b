from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_shut_out_applicants"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="default_quote_policy",
            field=models.CharField(
                choices=[
                    ("public", "Anyone"),
                    ("followers", "My followers"),
                    ("nobody", "Only me"),
                ],
                db_default="public",
                max_length=9,
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="default_sensitive",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="account",
            name="hides_follows",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="account",
            name="indexable",
            field=models.BooleanField(db_default=True),
        ),
        migrations.AddIndex(
            model_name="account",
            index=models.Index(
                condition=models.Q(("hides_follows", True)), fields=["id"], name="account_hiding"
            ),
        ),
    ]
