import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

import core.ids
import tweets.media.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tweet",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("text", models.TextField(blank=True)),
                ("entities", models.JSONField(default=list)),
                (
                    "mentioned_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("language", models.CharField(blank=True, max_length=3)),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("unlisted", "Unlisted"),
                            ("private", "Followers only"),
                            ("direct", "Mentioned only"),
                        ],
                        max_length=8,
                    ),
                ),
                ("warning", models.TextField(blank=True, db_default="", default="")),
                ("sensitive", models.BooleanField(db_default=False, default=False)),
                ("medium", models.CharField(db_default="text", default="text", max_length=5)),
                ("media", models.JSONField(db_default=[], default=list)),
                ("short_links", models.JSONField(db_default={}, default=dict)),
                ("link_preview", models.JSONField(null=True)),
                ("has_poll", models.BooleanField(db_default=False, default=False)),
                ("conversation_id", models.BigIntegerField()),
                (
                    "restriction",
                    models.CharField(
                        blank=True,
                        choices=[("held", "Held for review"), ("hidden", "Hidden")],
                        max_length=8,
                    ),
                ),
                ("edited_at", models.DateTimeField(null=True)),
                ("pinned_at", models.DateTimeField(null=True)),
                ("deleted_at", models.DateTimeField(null=True)),
                ("version", models.IntegerField(db_default=1)),
                ("likes_count", models.IntegerField(db_default=0)),
                ("retweets_count", models.IntegerField(db_default=0)),
                ("replies_count", models.IntegerField(db_default=0)),
                ("quotes_count", models.IntegerField(db_default=0)),
                ("shares_count", models.IntegerField(db_default=0)),
                ("source", models.CharField(blank=True, max_length=100)),
                ("source_id", models.CharField(blank=True, max_length=200)),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
                (
                    "quote_of",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
                (
                    "reply_to",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
                (
                    "reply_to_account",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
                (
                    "retweet_of",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation_id", models.BigIntegerField()),
                (
                    "other_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
                    ),
                ),
                ("last_tweet_id", models.BigIntegerField()),
                ("unread_from_id", models.BigIntegerField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ConversationMute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("conversation_id", models.BigIntegerField()),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Poll",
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
                (
                    "options",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                ("multiple", models.BooleanField(verbose_name="takes several choices")),
                ("hide_totals", models.BooleanField(verbose_name="hides its totals until it ends")),
                ("ends_at", models.DateTimeField()),
                (
                    "is_closed",
                    models.BooleanField(default=False, verbose_name="its end was announced"),
                ),
                (
                    "tallies",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), size=None
                    ),
                ),
                ("voters_count", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.chat",
                    ),
                ),
                (
                    "tweet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Like",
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
                    "tweet",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bookmark",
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
                    "tweet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        db_default=core.ids.NextId(), primary_key=True, serialize=False
                    ),
                ),
                ("loose_since", models.DateTimeField(null=True)),
                ("key", models.CharField(default=tweets.media.models.new_key, max_length=32)),
                (
                    "kind",
                    models.CharField(
                        choices=[("image", "Photo"), ("gifv", "Animation"), ("video", "Video")],
                        max_length=5,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("ready", "Ready"), ("failed", "Failed")],
                        max_length=7,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("file", models.CharField(blank=True, max_length=100)),
                ("preview", models.CharField(blank=True, max_length=100)),
                ("file_bytes", models.IntegerField()),
                ("preview_bytes", models.IntegerField()),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("duration", models.FloatField(null=True)),
                ("preview_width", models.IntegerField()),
                ("preview_height", models.IntegerField()),
                ("blurhash", models.CharField(max_length=40)),
                ("blur", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("focus_x", models.FloatField(default=0)),
                ("focus_y", models.FloatField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
                (
                    "tweet",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Activity",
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
                            ("like", "Like"),
                            ("retweet", "Retweet"),
                            ("reply", "Reply"),
                            ("share", "Share"),
                        ],
                        max_length=10,
                    ),
                ),
                ("response_id", models.BigIntegerField(db_default=0)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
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
                    "owner",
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
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "activities",
            },
        ),
        migrations.CreateModel(
            name="PostKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("tweet_id", models.BigIntegerField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.account",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("entities", models.JSONField()),
                ("warning", models.TextField()),
                ("sensitive", models.BooleanField()),
                ("media", models.JSONField(db_default=[], default=list)),
                (
                    "poll_options",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), size=None
                    ),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "tweet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tagging",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tag", models.TextField()),
                (
                    "tweet",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tweets.tweet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "choices",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.SmallIntegerField(), size=None
                    ),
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
        migrations.AddIndex(
            model_name="chat",
            index=models.Index(fields=["account", "last_tweet_id"], name="inbox"),
        ),
        migrations.AddConstraint(
            model_name="chat",
            constraint=models.UniqueConstraint(
                fields=("account", "conversation_id", "other_ids"), name="chat_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="conversationmute",
            constraint=models.UniqueConstraint(
                fields=("account", "conversation_id"), name="mute_thread_once"
            ),
        ),
        migrations.AddField(
            model_name="vote",
            name="poll",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tweets.poll",
            ),
        ),
        migrations.AddIndex(
            model_name="poll",
            index=models.Index(
                condition=models.Q(("is_closed", False)), fields=["ends_at"], name="open_polls"
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("deleted_at", None)), fields=["author", "id"], name="by_author"
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(
                    ("deleted_at", None),
                    ("retweet_of", None),
                    ("visibility", "public"),
                    models.Q(
                        ("reply_to", None),
                        ("reply_to_account", models.F("author")),
                        _connector="OR",
                    ),
                ),
                fields=["id"],
                name="public_timeline",
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("reply_to", None), _negated=True),
                fields=["reply_to", "id"],
                name="replies",
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("retweet_of", None), _negated=True),
                fields=["retweet_of", "id"],
                name="retweets",
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("quote_of", None), _negated=True),
                fields=["quote_of", "id"],
                name="quotes",
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("pinned_at", None), _negated=True),
                fields=["author"],
                name="pinned",
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("restriction", ""), _negated=True),
                fields=["id"],
                name="restricted",
            ),
        ),
        migrations.AddIndex(
            model_name="tweet",
            index=models.Index(
                condition=models.Q(("link_preview__isnull", False)), fields=["id"], name="previewed"
            ),
        ),
        migrations.AddConstraint(
            model_name="tweet",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None), ("retweet_of__isnull", False)),
                fields=("retweet_of", "author"),
                name="retweet_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="tweet",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source", ""), _negated=True),
                fields=("source", "source_id"),
                name="import_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("chat", "tweet"), name="message_once"),
        ),
        migrations.AddIndex(
            model_name="like",
            index=models.Index(fields=["tweet", "id"], name="likes_of_tweet"),
        ),
        migrations.AddIndex(
            model_name="like",
            index=models.Index(fields=["account", "id"], name="likes_by"),
        ),
        migrations.AddConstraint(
            model_name="like",
            constraint=models.UniqueConstraint(fields=("account", "tweet"), name="like_once"),
        ),
        migrations.AddIndex(
            model_name="bookmark",
            index=models.Index(fields=["account", "id"], name="bookmarks_by"),
        ),
        migrations.AddConstraint(
            model_name="bookmark",
            constraint=models.UniqueConstraint(fields=("account", "tweet"), name="bookmark_once"),
        ),
        migrations.AddIndex(
            model_name="attachment",
            index=models.Index(
                fields=["owner", "tweet"],
                include=("file_bytes", "preview_bytes"),
                name="attachments_of_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="attachment",
            index=models.Index(fields=["tweet"], name="attachments_of_tweet"),
        ),
        migrations.AddIndex(
            model_name="attachment",
            index=models.Index(
                condition=models.Q(("tweet", None)),
                fields=["loose_since"],
                name="loose_attachments",
            ),
        ),
        migrations.AddIndex(
            model_name="activity",
            index=models.Index(fields=["actor", "created_at"], name="activity_by"),
        ),
        migrations.AddIndex(
            model_name="activity",
            index=models.Index(fields=["tweet", "created_at"], name="activity_on"),
        ),
        migrations.AddIndex(
            model_name="activity",
            index=models.Index(
                fields=["owner", "created_at"], include=("actor",), name="activity_towards"
            ),
        ),
        migrations.AddConstraint(
            model_name="activity",
            constraint=models.UniqueConstraint(
                fields=("actor", "tweet", "kind", "response_id"), name="activity_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="postkey",
            constraint=models.UniqueConstraint(fields=("account", "digest"), name="post_once"),
        ),
        migrations.AddConstraint(
            model_name="tagging",
            constraint=models.UniqueConstraint(fields=("tag", "tweet"), name="tag_timeline"),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(fields=("poll", "account"), name="vote_once"),
        ),
    ]
