"""A random sample of the changes that are listed as material is set against a model's labels for them."""

import csv
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmarks.measuring import Figure
from summarizers.stats.ppi import wilson

LABELS = Path(__file__).with_name("changes.csv")
SAMPLED = 100


def key_of(record: dict[str, Any]) -> str:
    return sha256(repr([record[name] for name in ("service", "date", "before", "after")]).encode()).hexdigest()[:16]


def listed() -> dict[str, dict[str, Any]]:
    """Return the open site's changes in a random order."""
    from annotations.trends.changes import material, record_of
    from annotations.trends.scans import reader_scans

    return dict(sorted({key_of(record): record for record in map(record_of, material(reader_scans(), None))}.items()))


def figures() -> Iterator[Figure]:
    """A change that has no label, because the rules have changed since, counts as wrong."""
    changes = listed()
    with LABELS.open() as file:
        labels = {row["change"]: row["model_label"] for row in csv.DictReader(file)}
    counts = Counter(labels.get(key, "unlabelled") for key in list(changes)[:SAMPLED])
    low, high = wilson(counts["material"] / SAMPLED, SAMPLED)
    detail = f"({low:.0%} to {high:.0%}, from {len(changes):,} changes: {dict(counts)})"
    yield Figure(
        f"Of {SAMPLED} listed changes, those that are material", counts["material"], "", at_least=85, detail=detail
    )
