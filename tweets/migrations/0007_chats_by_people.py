"""Lets an account's rows with the same people be read as one chat. No row changes."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_private_accounts_and_counted_follows"),
        ("tweets", "0006_uncount_the_unseen"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="chat",
            name="chat_once",
        ),
        migrations.AddIndex(
            model_name="chat",
            index=models.Index(
                condition=models.Q(("unread_from_id__isnull", False)),
                fields=["account"],
                name="unread_chats",
            ),
        ),
        migrations.AddConstraint(
            model_name="chat",
            constraint=models.UniqueConstraint(
                fields=("account", "other_ids", "conversation_id"), name="chat_once"
            ),
        ),
    ]
