from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trends", "0002_sample_sizes")]

    operations = [migrations.AddField("course", "precision", models.CharField(blank=True, max_length=10))]
