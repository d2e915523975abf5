from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inference", "0004_rewriters")]

    operations = [
        migrations.AlterField(
            model_name="practicemodel",
            name="kind",
            field=models.CharField(
                choices=[
                    ("classifier", "Category classifier"),
                    ("matcher", "Matcher"),
                    ("rewriter", "Rewriter"),
                    ("encoder", "Pre-trained encoder"),
                ],
                max_length=10,
            ),
        ),
    ]
