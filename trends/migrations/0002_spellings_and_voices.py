from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trends", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="happening",
            name="voices",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="trend",
            name="has_other_spellings",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="happening",
            name="authors",
            field=models.IntegerField(verbose_name="people at its height"),
        ),
    ]
