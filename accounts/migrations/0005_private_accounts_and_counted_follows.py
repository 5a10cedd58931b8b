import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_privacy"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="private",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="follow",
            name="counts_as_follower",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="follow",
            name="counts_as_following",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.CreateModel(
            name="Insider",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("account", "target"), name="unique_insider")
                ],
            },
        ),
    ]
