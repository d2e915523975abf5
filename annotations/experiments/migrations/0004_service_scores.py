import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def pack_scores(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Only a site from before the first release has rows here, so today's code may be used."""
    from annotations.experiments import by_service, models

    for pk in apps.get_model("experiments", "Experiment").objects.exclude(results_json=None).values_list("pk", flat=True):
        models.ServiceScores.objects.bulk_create(by_service.pack(models.Experiment.objects.get(pk=pk)))


class Migration(migrations.Migration):

    dependencies = [
        ('experiments', '0003_verdicts'),
    ]

    operations = [
        migrations.CreateModel(
            name='ServiceScores',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('budget', models.TextField()),
                ('measure', models.TextField()),
                ('packed', models.BinaryField()),
                ('experiment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='service_scores', to='experiments.experiment')),
            ],
        ),
        migrations.RunPython(pack_scores, migrations.RunPython.noop),
    ]
