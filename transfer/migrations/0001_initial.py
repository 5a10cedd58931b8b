import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

import transfer.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("working", "Being made"),
                            ("ready", "Ready"),
                            ("discarded", "Discarded"),
                        ],
                        default="working",
                        max_length=9,
                    ),
                ),
                ("prefix", models.CharField(default=transfer.models.new_prefix, max_length=50)),
                ("file_name", models.TextField()),
                ("section", models.IntegerField(default=0)),
                ("part", models.IntegerField(default=0)),
                ("after_id", models.BigIntegerField(default=0)),
                ("pieces", models.IntegerField(default=0)),
                ("size", models.BigIntegerField(default=0)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("archive", "Twitter/X archive"),
                            ("follows", "Follows"),
                            ("mutes", "Mutes"),
                            ("blocks", "Blocks"),
                            ("lists", "Lists"),
                            ("bookmarks", "Bookmarks"),
                        ],
                        max_length=9,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("uploading", "Uploading"),
                            ("reading", "Reading"),
                            ("preview", "Waiting for you"),
                            ("clearing", "Removing what the file does not hold"),
                            ("running", "Importing"),
                            ("paused", "Paused"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                            ("discarded", "Discarded"),
                        ],
                        max_length=9,
                    ),
                ),
                ("file_name", models.TextField()),
                ("prefix", models.CharField(blank=True, max_length=50)),
                ("size", models.BigIntegerField(default=0)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("visibility", models.CharField(blank=True, max_length=8)),
                ("place", models.JSONField(default=dict)),
                ("facts", models.JSONField(default=dict)),
                ("counts", models.JSONField(default=dict)),
                ("total", models.IntegerField(default=0)),
                ("done", models.IntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("line", models.IntegerField()),
                ("label", models.TextField(blank=True)),
                ("key", models.BigIntegerField(default=0)),
                ("parent", models.BigIntegerField(default=0)),
                ("rank", models.BigIntegerField(default=0)),
                ("data", models.JSONField(default=dict)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("waiting", "To import"),
                            ("imported", "Imported"),
                            ("partly", "Imported without a photo or video"),
                            ("known", "Already here"),
                            ("repeated", "Skipped: repeated in the file"),
                            ("retweet", "Skipped: a retweet, which is someone else's tweet"),
                            ("reply", "Skipped: a reply to someone else"),
                            ("continues", "Skipped: continues a thread that was skipped"),
                            ("edited", "Skipped: an earlier version of an edited tweet"),
                            ("deleted", "Skipped: a tweet that was deleted"),
                            ("circle", "Skipped: meant for a circle"),
                            ("community", "Skipped: posted in a community"),
                            ("direct", "Skipped: a direct message"),
                            ("restricted", "Skipped: held or hidden by a moderator"),
                            ("elsewhere", "Skipped: names another server"),
                            ("missing", "Skipped: not found on this site"),
                            ("refused", "Skipped: refused"),
                            ("bad", "Skipped: cannot be read"),
                            ("note", "The whole text of a long tweet"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("tweet_id", models.BigIntegerField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="transfer.import",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["job", "key"], name="rows_by_key"),
                    models.Index(
                        condition=models.Q(("parent__gt", 0)),
                        fields=["job", "parent"],
                        name="rows_by_parent",
                    ),
                    models.Index(
                        condition=models.Q(("outcome__in", ["waiting", "note"])),
                        fields=["job", "outcome", "rank", "key"],
                        name="rows_in_order",
                    ),
                    models.Index(
                        condition=models.Q(("tweet_id", None), _negated=True),
                        fields=["job", "tweet_id"],
                        name="rows_added",
                    ),
                ],
            },
        ),
    ]
