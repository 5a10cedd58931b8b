from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0003_vacuum_events")]

    operations = [migrations.RemoveField(model_name="event", name="payload_version")]
