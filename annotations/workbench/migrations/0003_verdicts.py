import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('labels', '0004_resolving_labels'),
        ('workbench', '0002_pools'),
    ]

    operations = [
        migrations.CreateModel(
            name='QualityReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('figures', models.JSONField()),
                ('made', models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='is_risky',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='item',
            name='verdict',
            field=models.CharField(choices=[('unread', 'Unread'), ('agreed', 'Agreed'), ('disputed', 'Disputed'), ('ruled', 'Ruled'), ('gone', "Not in its policy's new version")], default='unread', max_length=8),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('state', 'skipped')), fields=['item'], name='skipped_assignments'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('flag', ''), _negated=True), fields=['item'], name='flagged_assignments'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['project', 'verdict', 'is_risky'], name='items_by_verdict'),
        ),
        migrations.AddField(
            model_name='qualityreport',
            name='project',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='workbench.project'),
        ),
    ]
