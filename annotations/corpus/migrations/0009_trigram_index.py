"""From here on, SQLite has the index of annotations/corpus/trigram_index.py. It is built after the last migration."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TRIGGERS = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'corpus_trigrams_*'"


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "sqlite":
        for (name,) in editor.connection.cursor().execute(TRIGGERS).fetchall():
            editor.execute(f"DROP TRIGGER {name}")
        editor.execute("DROP TABLE IF EXISTS corpus_trigrams")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0008_packs")]
    operations = [migrations.RunPython(migrations.RunPython.noop, drop)]
