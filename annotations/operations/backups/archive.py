"""A backup holds a manifest, a line of JSON for each row of each table, the stored files and the secret key."""

import base64
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db.models import BinaryField, Field, JSONField, Model

FORMAT = 1
MANIFEST, SECRET_KEY, FILES = "manifest.json", "secret_key", "files/"
# Who is at work or signed in is true only of the moment.
FLEETING = ("jobs.worker", "sessions.session", "axes.")


def tables(apps: Apps) -> dict[str, type[Model]]:
    models = {model._meta.label_lower: model for model in apps.get_models(include_auto_created=True)}
    return {label: model for label, model in sorted(models.items()) if not model._meta.proxy}


def rows_at_once(label: str) -> int:
    """An original is a whole file, of up to 20 MB, and a pack can be a tenth of that."""
    return {"corpus.original": 2, "corpus.pack": 20}.get(label, 200)


def table_file(label: str) -> str:
    return f"tables/{label}.jsonl"


def to_text(value: Any) -> str:
    """Encode a value that JSON has no type for. Django's own encoder would drop a time's microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date) else str(value)


def from_json(field: Field, value: Any) -> Any:
    if value is None or isinstance(field, JSONField):
        return value
    return base64.b64decode(value) if isinstance(field, BinaryField) else field.to_python(value)


def stored_files(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(files))
    for name in sorted(folders):
        yield from stored_files(f"{folder}{name}/")
