import django.db.models.functions.datetime
from django.db import migrations, models

import core.logs


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_ids"),
    ]

    operations = [
        migrations.CreateModel(
            name="TaskRun",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("queued_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("handler", models.CharField(max_length=100)),
                (
                    "lane",
                    models.SmallIntegerField(
                        choices=[
                            (0, "Tweets"),
                            (1, "Replies and retweets"),
                            (2, "Other"),
                            (3, "Long work"),
                            (4, "Calls to other servers"),
                            (5, "Mail"),
                        ]
                    ),
                ),
                ("actor_id", models.BigIntegerField(default=0)),
                ("subject_id", models.BigIntegerField(default=0)),
                ("payload", models.JSONField(default=dict)),
                ("payload_version", models.SmallIntegerField(default=1)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), null=True
                    ),
                ),
                ("attempts", models.SmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "request_id",
                    models.CharField(
                        blank=True, db_default="", default=core.logs.request_id, max_length=36
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["lane", "due_at"], name="event_due"),
                    models.Index(fields=["handler", "actor_id"], name="event_waiting"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                (
                    "id",
                    models.SmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(default="Feedsite", max_length=50)),
                (
                    "tagline",
                    models.CharField(
                        blank=True,
                        default="A calm place to keep up with your people.",
                        max_length=160,
                    ),
                ),
                ("logo", models.FileField(blank=True, upload_to="")),
                ("about", models.TextField(blank=True, help_text="Plain text.", max_length=20000)),
                (
                    "rules",
                    models.TextField(blank=True, help_text="One rule a line.", max_length=10000),
                ),
                (
                    "privacy",
                    models.TextField(blank=True, help_text="Plain text.", max_length=50000),
                ),
                (
                    "sign_up",
                    models.CharField(
                        choices=[
                            ("open", "Open to anyone"),
                            (
                                "approval",
                                "An admin approves each person (an invite link skips this)",
                            ),
                            ("invite", "By invite link only"),
                            ("closed", "Closed"),
                        ],
                        default="open",
                        max_length=10,
                        verbose_name="sign-up",
                    ),
                ),
                (
                    "members_only",
                    models.BooleanField(
                        default=False,
                        help_text="Show tweets and profiles only to people who are signed in.",
                    ),
                ),
                ("is_demo", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name": "site settings",
                "verbose_name_plural": "site settings",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_site")
                ],
            },
        ),
    ]
