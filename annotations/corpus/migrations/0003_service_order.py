import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0002_search_index'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='service',
            index=models.Index(models.OrderBy(models.F('collection'), descending=True), django.db.models.functions.text.Lower('name'), name='services_by_dataset'),
        ),
        migrations.AddIndex(
            model_name='service',
            index=models.Index(django.db.models.functions.text.Lower('name'), models.F('id'), name='services_by_name'),
        ),
    ]
