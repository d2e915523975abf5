"""Reading a dataset back as its exports have it. Every sentence here was written for the tests."""

import json

from annotations.datasets.queries import dataset_named
from annotations.datasets.snapshots import take_snapshot
from annotations.exports.snapshots import snapshot_export
from privsum_platform.cli.export_files import save
from summarizers.types import silent

LOCK = "🔒 We sell your data to 👩‍💻 brokers."
FORMULA = "=SUM(A1) is how we count your visits."
QUOTED = 'We call you "the user", and keep logs; forever.'
AWKWARD = (
    f"# Privacy & you\r\n\r\n{LOCK} The gate is green.\r\n\r\n{FORMULA}\r\n\r\nWe may share:\r\n\r\n"
    f"- your name\r\n- @handles and +44 numbers\r\n\r\n{QUOTED}\r\n\r\nNull\r\n\r\nNull\r\n"
)


def snapshot_of(name):
    return take_snapshot(dataset_named(name), silent)


def content(export):
    return b"".join(export.chunks())


def rows_of(name, table="labels"):
    return list(map(json.loads, content(snapshot_export(snapshot_of(name), table)).splitlines()))


def labels_of(name):
    return {row["text"]: row["label"] for row in rows_of(name)}


def saved(name, path, format, table="labels"):
    save(snapshot_export(snapshot_of(name), table, format), path)
    return path


def written(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(records)] if path.suffix == ".json" else map(json.dumps, records)
    path.write_text("\n".join(lines))
    return path
