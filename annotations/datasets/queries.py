from dataclasses import dataclass

from django.db.models import QuerySet

from annotations.datasets.models import Dataset, Snapshot
from annotations.labels.models import Finding, Label
from summarizers.errors import unknown


@dataclass(frozen=True)
class Tally:
    finding: Finding
    points: int
    risky: int


@dataclass(frozen=True)
class Holdings:
    """The kinds of label that a dataset has."""

    risks: bool
    categories: bool
    published_split: bool


def holdings(dataset: Dataset) -> Holdings:
    labels = Label.objects.filter(version__policy__service__collection=dataset.collection).exclude(
        batch__published=False
    )
    return Holdings(
        labels.exclude(classification="").exists(),
        labels.filter(scheme__multi_label=True).exists(),
        labels.exclude(part="").exists(),
    )


def all_datasets() -> QuerySet[Dataset]:
    return Dataset.objects.select_related("collection").order_by("collection__name")


def dataset_named(name: str) -> Dataset:
    if dataset := all_datasets().filter(collection__name=name).first():
        return dataset
    raise unknown("dataset", name, map(str, all_datasets()))


def snapshot_named(dataset: Dataset, start: str) -> Snapshot:
    """By its hash, or enough of the start of that."""
    found = list(dataset.snapshots.filter(hash__startswith=start.strip().lower())[:2])
    if len(found) != 1:
        raise unknown("snapshot", start, map(str, dataset.snapshots.all()))
    return found[0]


def alignment_tallies(dataset: Dataset) -> list[Tally]:
    return [Tally(finding, *dataset.tallies.get(finding, (0, 0))) for finding in Finding]
