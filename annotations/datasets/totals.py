"""Sums are stored when their data changes, so that no page reads a whole dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db.models import Count, Q

from annotations.datasets.models import Dataset, Fold, FrozenContract, Totals
from annotations.labels.queries import placements_in
from summarizers.labels.marks import PREDICTED
from summarizers.types import RISKY

SUMMED = ("sentences", "labelled", "risky", "categorised", "judged", "references")


def tally_points(dataset: Dataset) -> None:
    findings = placements_in(dataset.collection).values_list("finding")
    counted = findings.annotate(Count("id"), risky=Count("id", filter=Q(point__classification__in=RISKY)))
    dataset.tallies = {finding: counts for finding, *counts in counted}
    dataset.save(update_fields=["tallies"])


def totals_json(contracts: Iterable[FrozenContract], bias: list[str]) -> dict[str, Any]:
    """The contracts must have their groups and folds."""
    sums, groups = defaultdict[int, Counter[str]](Counter), defaultdict(set)
    classes, categories, origins = Counter[str](), Counter[str](), Counter[str]()
    authors, parts = set[str](), set[str]()
    for one in contracts:
        sums[one.fold].update({name: getattr(one, name) for name in SUMMED})
        sums[one.fold].update(services=1, documents=len(one.segmentations))
        groups[one.fold].add(one.group)
        classes.update(label for _, label, *_ in one.judgements)
        categories.update(name for segment in one.segments for name in segment[3])
        origins.update([*one.origins, *one.segment_origins])
        authors.update(author for *_, origin, author in one.spans if author and origin != PREDICTED)
        parts.update(segment[4] for segment in one.segments)
    folds = [Fold(number, groups=len(groups[number]), **sums[number]) for number in sorted(sums)]
    return asdict(Totals(folds, dict(classes), dict(categories), dict(origins), len(authors), sorted(parts), bias))
