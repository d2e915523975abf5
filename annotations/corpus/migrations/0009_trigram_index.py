"""From here on, SQLite has the index of annotations/corpus/trigram_index.py. It is built after the last migration."""

from django.db import migrations

from annotations.corpus import trigram_index


class Migration(migrations.Migration):
    dependencies = [("corpus", "0008_packs")]
    operations = [migrations.RunPython(migrations.RunPython.noop, lambda *_: trigram_index.drop())]
