"""A dataset's present state as the contracts of a snapshot, and the hash of that state."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any

from annotations.corpus.models import Segmentation, Service
from annotations.corpus.queries import contract_of, current_segmentations
from annotations.datasets.models import Dataset, FrozenContract
from annotations.datasets.readings import Labels, PlainLine, Readings
from annotations.labels.aligning import align
from annotations.labels.models import Finding
from annotations.labels.queries import cases_in, judged_segments, judgements, placements_of, resolve
from summarizers.types import RISKY, Case, Judgement, Progress


@dataclass(frozen=True)
class Protocol:
    """A publication's own way to split and align. `resplit` gives the new segmentation for the id of each old one."""

    name: str
    aligner: str
    resplit: Callable[[Sequence[Segmentation]], Mapping[int, Segmentation]]


@dataclass(frozen=True)
class Frozen:
    contracts: list[FrozenContract]
    cases: list[dict[str, str]]
    content: str
    scheme: dict[str, Any] | None


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def freeze(dataset: Dataset, protocol: Protocol | None, progress: Progress) -> Frozen:
    """The hash takes in no id or date, so equal data gives it on any site."""
    published, readings = dataset.collection.services.published(), Readings(dataset)
    segmentations = readings.borrowed_contracts | current_segmentations(published)
    cases = readings.cases | cases_in(dataset.collection)
    services = [*(service for service in published if service.pk in segmentations), *readings.borrowed]
    services.sort(key=lambda one: one.key)
    progress(0, "Splitting sentences" if protocol else "Resolving labels")
    resplit = protocol.resplit([part for one in services for part in segmentations[one.pk]]) if protocol else {}
    contracts: list[FrozenContract] = []
    digests, scheme = {}, None
    for service in services:
        progress(len(contracts) / len(services), "Resolving labels")
        parts = [resplit.get(part.pk, part) for part in segmentations[service.pk]]
        is_own = service.pk not in readings.borrowed_contracts
        imported = _imported(service, parts, protocol, cases) if is_own else Labels()
        labels = readings.laid_over(imported, parts, cases)
        judged = labels.judgements
        own_scheme = asdict(labels.scheme) if labels.scheme else None
        scheme = own_scheme or scheme
        frozen = FrozenContract(
            service=service,
            sentences=sum(part.sentences for part in parts),
            labelled=len(judged),
            risky=sum(one.classification in RISKY for one in judged.values()),
            segmentations=[part.pk for part in parts],
            judgements=[
                [number, one.classification, one.risky_cases, one.other_cases] for number, one in judged.items()
            ],
            plain=_distinct(labels.plain),
            categorised=len(labels.segments),
            segments=list(map(astuple, labels.segments)),
            read=labels.read,
            chosen_by=labels.chosen_by,
            suggested_by=labels.suggested_by,
        )
        contracts.append(frozen)
        texts = [
            [part.version.sha256, part.version.headings, hashlib.sha256(part.packed).hexdigest()] for part in parts
        ]
        contents = [frozen.judgements, frozen.plain, *([own_scheme, frozen.segments] if labels.segments else [])]
        contents += [frozen.read, frozen.chosen_by, frozen.suggested_by] if frozen.read else []
        digests[service.key] = digest([service.split_group, service.fold, texts, *contents])
    listed = [asdict(replace(cases[key], description="")) for key in sorted(cases)]
    content = digest([digests, listed, dataset.locked, protocol and protocol.name])
    return Frozen(contracts, listed, content, readings.widened(scheme))


def _imported(
    service: Service, parts: Sequence[Segmentation], protocol: Protocol | None, cases: Mapping[str, Case]
) -> Labels:
    judged = _realigned(service, parts, protocol.aligner) if protocol else judgements(service, parts)
    if service.read_whole:
        judged = dict.fromkeys(range(sum(part.sentences for part in parts)), Judgement("neutral")) | judged
    return Labels(judged, _plain_lines(service, parts, cases), *judged_segments(parts))


def _realigned(service: Service, parts: Sequence[Segmentation], aligner: str) -> dict[int, Judgement]:
    points = [placement.point for placement in placements_of(service)]
    by_sentence = defaultdict(list)
    for point, match in align(points, contract_of(parts), [part.version.policy.key for part in parts], aligner):
        for cover in match.covers:
            by_sentence[cover.sentence].append(point)
    return resolve(by_sentence)


def _plain_lines(service: Service, parts: Sequence[Segmentation], cases: Mapping[str, Case]) -> list[PlainLine]:
    """Each risky point's description, or else its title or its case's."""
    order: dict[int | None, int] = {part.version_id: number for number, part in enumerate(parts)}
    lines = []
    for placement in placements_of(service).filter(point__classification__in=RISKY):
        point = placement.point
        line = point.description or point.title or (cases[point.case].title if point.case in cases else "")
        document = order.get(placement.version_id, len(order))
        lines.append(
            PlainLine(document, placement.start or 0, " ".join(line.split()), placement.finding != Finding.NOT_FOUND)
        )
    return lines


def _distinct(lines: Sequence[PlainLine]) -> list[str]:
    """In the order of the text, and without repeats."""
    distinct: dict[str, str] = {}
    for line in sorted(lines):
        distinct.setdefault(line.text.casefold().rstrip("."), line.text)
    return [text for text in distinct.values() if text]
