from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def add_up(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Only a site from before the first release has rows here, so today's code may be used."""
    from annotations.datasets import models, totals

    for pk in apps.get_model("datasets", "Dataset").objects.values_list("pk", flat=True):
        totals.tally_points(models.Dataset.objects.get(pk=pk))
    snapshots = apps.get_model("datasets", "Snapshot").objects
    for pk in snapshots.values_list("pk", flat=True):
        contracts = list(models.FrozenContract.objects.filter(snapshot=pk))
        snapshots.filter(pk=pk).update(totals_json=totals.totals_json(contracts))


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0004_sources_and_spans'),
    ]

    operations = [
        migrations.AddField(
            model_name='dataset',
            name='tallies',
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name='snapshot',
            name='totals_json',
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(add_up, migrations.RunPython.noop),
    ]
