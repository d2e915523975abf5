from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('workbench', '0003_verdicts'),
    ]

    operations = [
        migrations.AddField(
            model_name='text',
            name='size',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.RunSQL(
            "UPDATE workbench_text SET size = (SELECT COUNT(*) FROM workbench_item WHERE text_id = workbench_text.id)",
            migrations.RunSQL.noop,
        ),
    ]
