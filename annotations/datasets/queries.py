from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from annotations.datasets.models import Dataset, Snapshot, fold_name
from annotations.labels.models import Finding, Label
from annotations.labels.queries import placements_in
from summarizers.errors import unknown
from summarizers.types import RISKY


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
    counted = placements_in(dataset.collection).values_list("finding")
    counts = {
        finding: (points, risky)
        for finding, points, risky in counted.annotate(
            Count("id"), risky=Count("id", filter=Q(point__classification__in=RISKY))
        )
    }
    return [Tally(finding, *counts.get(finding, (0, 0))) for finding in Finding]


def snapshots_of(dataset: Dataset) -> QuerySet[Snapshot]:
    sizes = {name: Sum(f"contracts__{name}") for name in ("sentences", "labelled", "risky", "categorised")}
    return dataset.snapshots.annotate(services=Count("contracts"), **sizes).order_by("-id")


def fold_sizes(snapshot: Snapshot) -> list[dict[str, Any]]:
    sizes = {f"total_{name}": Sum(name) for name in ("sentences", "labelled", "risky")}
    folds = snapshot.contracts.values("fold").annotate(
        services=Count("id"), groups=Count("group", distinct=True), **sizes
    )
    return [{**fold, "name": fold_name(fold["fold"])} for fold in folds.order_by("fold")]
