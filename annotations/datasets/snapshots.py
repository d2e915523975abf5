"""Freezing a dataset, and reading a frozen one back."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from annotations.corpus.models import Segmentation, Service
from annotations.corpus.queries import contract_of, current_segmentations, segmentations_by_id
from annotations.datasets.models import Dataset, FrozenContract, Snapshot
from annotations.labels.queries import cases_in, judgements, placements_of
from summarizers.corpora import overlap, tosdr
from summarizers.corpora.folds import DEFAULT_FOLDS, assign_folds
from summarizers.types import RISKY, Example, Judgement, Progress, stage


def take_snapshot(dataset: Dataset, progress: Progress) -> Snapshot:
    """A snapshot of the dataset as it is now, or the one that is already equal to it."""
    imports = None
    # The services are read outside any transaction, so start again if an import was published meanwhile.
    while imports != (imports := dataset.imports.count()):
        contracts, content = _freeze(dataset, stage(progress, 0, 0.4))
    previous = dataset.snapshots.first()
    if previous and previous.content == content:
        return previous
    samples = {}
    for number, contract in enumerate(contracts):
        progress(0.4 + 0.6 * number / len(contracts), "Finding services that share their text")
        text = contract_of(segmentations_by_id(contract.segmentations))
        samples[contract.service.key] = overlap.sample(overlap.phrases(text))
    groups = overlap.group_services(samples, {one.service.key: one.service.split_group for one in contracts})
    earlier = dict(previous.contracts.values_list("service__key", "fold")) if previous else {}
    folds = assign_folds(groups, DEFAULT_FOLDS, earlier)
    with transaction.atomic():
        snapshot, is_new = Snapshot.objects.get_or_create(
            dataset=dataset, hash=_digest([content, groups, folds]), defaults={"content": content}
        )
        if is_new:
            for contract in contracts:
                key = contract.service.key
                contract.snapshot, contract.group, contract.fold = snapshot, groups[key], folds[key]
            FrozenContract.objects.bulk_create(contracts)
    return snapshot


def frozen_contracts(snapshot: Snapshot) -> list[FrozenContract]:
    """Those that can train or test a model. A service on which nobody labelled anything can do neither."""
    return sorted(snapshot.contracts.filter(labelled__gt=0).select_related("service"), key=lambda one: one.service.key)


def example_of(frozen: FrozenContract) -> Example:
    return Example(
        service=frozen.service.key,
        contract=contract_of(segmentations_by_id(frozen.segmentations)),
        judgements={number: Judgement(worst, tuple(cases)) for number, worst, cases in frozen.judgements},
        plain=tuple(frozen.plain),
        group=frozen.group,
        fold=frozen.fold,
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _freeze(dataset: Dataset, progress: Progress) -> tuple[list[FrozenContract], str]:
    """The hash takes in no id or date, so equal data gives it on any site."""
    services = dataset.collection.services.published()
    segmentations, cases = current_segmentations(services), cases_in(dataset.collection)
    contracts: list[FrozenContract] = []
    digests = {}
    for service in sorted((service for service in services if service.pk in segmentations), key=lambda one: one.key):
        progress(len(contracts) / len(segmentations), "Resolving labels")
        parts = segmentations[service.pk]
        judged = judgements(service, parts)
        frozen = FrozenContract(
            service=service,
            sentences=sum(part.sentences for part in parts),
            labelled=len(judged),
            risky=sum(one.classification in RISKY for one in judged.values()),
            segmentations=[part.pk for part in parts],
            judgements=[[number, one.classification, one.risky_cases] for number, one in judged.items()],
            plain=_plain_reference(service, parts, cases),
        )
        contracts.append(frozen)
        texts = [
            [part.version.sha256, part.version.headings, hashlib.sha256(part.packed).hexdigest()] for part in parts
        ]
        digests[service.key] = _digest([service.split_group, texts, frozen.judgements, frozen.plain])
    return contracts, _digest(digests)


def _plain_reference(service: Service, parts: Sequence[Segmentation], cases: Mapping[str, tosdr.Case]) -> list[str]:
    """Each risky point's description, or else its title or its case's, in the order of the text and without repeats."""
    order: dict[int | None, int] = {part.version_id: number for number, part in enumerate(parts)}
    lines = []
    for placement in placements_of(service).filter(point__classification__in=RISKY):
        point = placement.point
        line = point.description or point.title or (cases[point.case].title if point.case in cases else "")
        lines.append((order.get(placement.version_id, len(order)), placement.start or 0, " ".join(line.split())))
    distinct: dict[str, str] = {}
    for _, _, line in sorted(lines):
        distinct.setdefault(line.casefold().rstrip("."), line)
    return [line for line in distinct.values() if line]
