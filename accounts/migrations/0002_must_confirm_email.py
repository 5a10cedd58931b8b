from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="account",
            name="must_confirm_email",
            field=models.BooleanField(db_default=False, default=False),
        )
    ]
