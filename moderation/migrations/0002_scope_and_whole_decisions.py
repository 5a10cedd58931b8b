import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("moderation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="copy",
            name="shown_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="shown",
                to="moderation.decision",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="joins",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="joined",
                to="moderation.decision",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="part_of",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="moderation.decision",
            ),
        ),
        migrations.AddField(
            model_name="thresholds",
            name="scope",
            field=models.CharField(
                choices=[
                    ("strangers", "English tweets aimed at someone who does not follow the author"),
                    ("english", "Every English tweet"),
                    ("all", "Every tweet, in any language"),
                ],
                default="strangers",
                help_text="Any other high score only joins the queue, and readers see nothing of it.",
                max_length=10,
                verbose_name="warn and hold",
            ),
        ),
        migrations.AlterField(
            model_name="decision",
            name="action",
            field=models.CharField(
                choices=[
                    ("dismiss", "Dismissed"),
                    ("uphold", "Mark confirmed"),
                    ("hide", "Hidden"),
                    ("show", "Shown again"),
                    ("warn", "Warned"),
                    ("limit", "Limited"),
                    ("suspend", "Suspended"),
                    ("approve", "Approved"),
                    ("turn_down", "Turned down"),
                    ("grant", "Appeal granted"),
                    ("reject", "Appeal rejected"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="flag",
            name="mark",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", "Scored"),
                    ("queued", "Published as written"),
                    ("held", "Held for review"),
                    ("warned", "Put behind a warning"),
                    ("bot", "Marked as a suspected bot"),
                ],
                max_length=8,
            ),
        ),
    ]
