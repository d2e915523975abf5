from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workbench", "0004_text_size"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="sample",
            name="found",
        ),
        migrations.AddField(
            model_name="item",
            name="read_before_sample",
            field=models.BooleanField(default=False),
        ),
    ]
