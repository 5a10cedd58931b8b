import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

import core.ids


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("sessions", "0001_initial"),
        ("tweets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Inbox",
            fields=[
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="accounts.account",
                    ),
                ),
                (
                    "kinds_off",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), db_default=[], default=list, size=None
                    ),
                ),
                ("wants_email", models.BooleanField(db_default=True, default=True)),
                ("cleared_id", models.BigIntegerField(db_default=0)),
                ("emailed_id", models.BigIntegerField(db_default=0)),
                ("seen_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name_plural": "inboxes",
            },
        ),
        migrations.CreateModel(
            name="Notification",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        db_default=core.ids.NextId(), primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("mention", "mention"),
                            ("reply", "reply"),
                            ("message", "message"),
                            ("quote", "quote"),
                            ("like", "like"),
                            ("retweet", "retweet"),
                            ("follow", "follow"),
                            ("request", "request"),
                            ("poll", "poll"),
                            ("tweet", "tweet"),
                            ("warning", "warning"),
                            ("notice", "notice"),
                        ],
                        max_length=8,
                    ),
                ),
                ("source_id", models.BigIntegerField()),
                ("conversation_id", models.BigIntegerField(null=True)),
                ("group_id", models.BigIntegerField(null=True)),
                ("is_head", models.BooleanField()),
                ("dismissed", models.BooleanField(db_default=False)),
                (
                    "actor",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
                (
                    "recipient",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
                (
                    "tweet",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["recipient", "id"], name="notifications_of"),
                    models.Index(fields=["actor", "recipient"], name="notifications_between"),
                    models.Index(
                        condition=models.Q(("is_head", True)),
                        fields=["recipient", "id"],
                        name="notification_heads",
                    ),
                    models.Index(
                        condition=models.Q(("dismissed", False), ("group_id__isnull", False)),
                        fields=["recipient", "kind", "group_id", "id"],
                        name="notification_groups",
                    ),
                    models.Index(
                        condition=models.Q(("group_id__isnull", False), ("is_head", True)),
                        fields=["recipient", "kind", "group_id"],
                        name="notification_group_heads",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("source_id", "kind", "recipient"), name="notify_once"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(
                            ("kind__in", ["mention", "reply", "message", "quote", "tweet"])
                        ),
                        fields=("source_id", "recipient"),
                        name="notify_once_of_a_tweet",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PushSubscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("credential", models.TextField()),
                ("endpoint", models.TextField()),
                ("public_key", models.BinaryField()),
                ("auth_secret", models.BinaryField()),
                ("is_standard", models.BooleanField()),
                (
                    "kinds",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                (
                    "policy",
                    models.CharField(
                        choices=[
                            ("all", "All"),
                            ("followed", "Followed"),
                            ("follower", "Follower"),
                            ("none", "None"),
                        ],
                        max_length=8,
                    ),
                ),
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
                (
                    "session",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sessions.session",
                    ),
                ),
                (
                    "token",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.token",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("token", None), ("session", None), _connector="XOR"),
                        name="push_to_app_or_browser",
                    )
                ],
            },
        ),
    ]
