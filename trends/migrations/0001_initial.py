import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tweets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CountedDay",
            fields=[
                ("number", models.IntegerField(primary_key=True, serialize=False)),
                ("tweets", models.IntegerField()),
                ("counted", models.BigIntegerField()),
                ("posts", models.IntegerField()),
                ("step", models.IntegerField()),
                ("levels", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Happening",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "terms",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("disaster", "Disaster"),
                            ("politics", "Politics"),
                            ("other", "Other"),
                        ],
                        max_length=8,
                    ),
                ),
                ("score", models.FloatField()),
                ("authors", models.IntegerField()),
                ("started", models.BigIntegerField()),
                ("seen", models.BigIntegerField(db_index=True)),
                (
                    "tweet_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                ("hidden", models.BooleanField(default=False)),
                ("alerted", models.BooleanField(default=False, verbose_name="admins were alerted")),
            ],
            options={
                "verbose_name": "event",
            },
        ),
        migrations.CreateModel(
            name="HiddenTerm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "term",
                    models.CharField(
                        help_text="A #hashtag, a word or a link.", max_length=500, unique=True
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RisingModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("examples", models.IntegerField()),
                ("auc", models.FloatField(verbose_name="AUC on the latest tweets")),
                ("speed_auc", models.FloatField(verbose_name="AUC of speed alone")),
                ("trees", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="RisingTweet",
            fields=[
                (
                    "tweet",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tweets.tweet",
                    ),
                ),
                ("chance", models.FloatField(verbose_name="chance of doubling")),
                ("engagements", models.IntegerField()),
                ("hidden", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Trend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.TextField(unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("tag", "tag"), ("word", "word"), ("link", "link")], max_length=4
                    ),
                ),
                ("score", models.FloatField()),
                ("authors", models.IntegerField()),
                ("expected", models.FloatField(verbose_name="authors expected")),
                ("minutes", models.IntegerField(verbose_name="in minutes")),
                (
                    "curve",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), size=None
                    ),
                ),
                ("history", models.JSONField()),
                (
                    "tweet_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
            ],
        ),
    ]
