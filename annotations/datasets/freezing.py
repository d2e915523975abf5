"""Freezing turns a dataset's present state into the contracts of a snapshot, and hashes that state."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Count

from annotations.corpus.models import Segmentation, Service
from annotations.corpus.queries import current_segmentations
from annotations.datasets.imported import imported_labels
from annotations.datasets.models import Dataset, FrozenContract
from annotations.datasets.references import FrozenReferences
from annotations.datasets.released_labels import LabelOverlay, Labels, PlainLine
from annotations.datasets.statements import statements_in
from annotations.labels.models import Origin
from annotations.labels.queries import cases_in
from summarizers.corpora.credits import Credit
from summarizers.io.scratch import Spool, batched
from summarizers.labels.marks import IMPORTED, PSEUDONYM, SpanLabel, overlapping
from summarizers.types import RISKY, Progress, Segment, stage

SERVICES_AT_ONCE = 20


@dataclass(frozen=True)
class Protocol:
    """A protocol is a publication's own way to split and align. `resplit` gives the new segmentation for the id of each
    old one.
    """

    name: str
    aligner: str
    resplit: Callable[[Sequence[Segmentation]], Mapping[int, Segmentation]]


class Member(NamedTuple):
    """A member has what decides a service's group and fold. It is `judged` if it has a label or a reference."""

    key: str
    split_group: str
    fold: int | None
    judged: bool


@dataclass(frozen=True)
class Frozen:
    """The contracts wait on disk, in the order of the members."""

    members: list[Member]
    contracts: Sequence[FrozenContract]
    cases: list[dict[str, str]]
    content: str
    provenance: str
    scheme: dict[str, Any] | None
    sources: list[dict[str, Any]]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def freeze(dataset: Dataset, protocol: Protocol | None, progress: Progress) -> Frozen:
    """The hash takes in no id or date, so equal data gives it on any site."""
    overlay, references = LabelOverlay(dataset), FrozenReferences(dataset)
    cases = overlay.cases | cases_in(dataset.collection)
    resplit: Mapping[int, Segmentation] = {}
    if protocol:  # Its splitter may learn from all the texts at once.
        every = _contracts(dataset, overlay, stage(progress, 0, 0), "Splitting sentences")
        resplit = protocol.resplit([part for _, parts, _ in every for part in parts])
    members, contracts = list[Member](), Spool[FrozenContract]()
    pseudonyms: dict[str, str] = {}
    digests, behind, scheme = {}, {}, None
    for service, current, plain in _contracts(dataset, overlay, progress, "Resolving labels"):
        parts = [resplit.get(part.pk, part) for part in current]
        is_own = service.pk not in overlay.borrowed
        imported = imported_labels(service, parts, cases, protocol.aligner if protocol else "") if is_own else Labels()
        labels = overlay.laid_over(imported, parts, cases)
        judged = labels.judgements
        own_scheme = asdict(labels.scheme) if labels.scheme else None
        scheme = _with_categories_of(own_scheme, scheme)
        written = references.of(service.pk, parts)
        frozen = FrozenContract(
            service_id=service.pk,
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
            judged=len(judged.keys() | _under_segments(labels.segments, parts)),
            read=labels.read,
            chosen_by=labels.chosen_by,
            suggested_by=labels.suggested_by,
            origins=[labels.origins.get(number, IMPORTED) for number in judged],
            segment_origins=[labels.segment_origins[one.document, one.start, one.end] for one in labels.segments],
            spans=_anonymous(labels.spans, pseudonyms),
            references=len(written),
            written=written,
        )
        if plain and not labels.read and plain["of"] == risks_hash(frozen):
            others = dict(plain["other_cases"])
            frozen.plain = plain["lines"]
            frozen.judgements = [[at, *risky, others.get(at, own)] for at, *risky, own in frozen.judgements]
        contracts.append(frozen)
        is_judged = bool(frozen.labelled or frozen.categorised or frozen.references)
        members.append(Member(service.key, service.split_group, service.fold, is_judged))
        texts = [
            [part.version.sha256, part.version.headings, hashlib.sha256(part.packed).hexdigest()] for part in parts
        ]
        contents = [frozen.judgements, frozen.plain, *([own_scheme, frozen.segments] if labels.segments else [])]
        contents += [frozen.read, frozen.chosen_by, frozen.suggested_by] if frozen.read else []
        contents += [frozen.origins, frozen.segment_origins, frozen.spans] if labels.hashed else []
        contents += [written] if written else []
        digests[service.key] = digest([service.split_group, service.fold, texts, *contents])
        keys, spans = [part.version.policy.key for part in parts], sorted(map(json.dumps, frozen.spans))
        behind[service.key] = digest([keys, frozen.origins, frozen.segment_origins, spans])
    listed = [asdict(replace(cases[key], description="")) for key in sorted(cases)]
    content = digest([digests, listed, dataset.locked, protocol and protocol.name])
    scheme = overlay.widened(scheme)
    sources = _sources(dataset, overlay.lenders)
    return Frozen(members, contracts, listed, content, digest([behind, scheme]), scheme, sources)


def _contracts(
    dataset: Dataset, overlay: LabelOverlay, progress: Progress, step: str
) -> Iterator[tuple[Service, list[Segmentation], dict[str, Any] | None]]:
    """Yield each service that has a policy, in the order of their keys, with any plain lines from an export."""
    keys = dict(dataset.collection.services.published().values_list("pk", "key")) | overlay.borrowed
    for number, some in enumerate(batched(sorted(keys, key=keys.__getitem__), SERVICES_AT_ONCE)):
        progress(number * SERVICES_AT_ONCE / len(keys), step)
        services, exported = Service.objects.in_bulk(some), _exported_plain_lines(dataset, some)
        own = current_segmentations([one for pk, one in services.items() if pk not in overlay.borrowed])
        for pk in some:
            if parts := overlay.borrowed_contract(pk) if pk in overlay.borrowed else own.get(pk):
                yield services[pk], parts, exported.get(pk)


def risks_hash(contract: FrozenContract) -> str:
    """An export's plain lines hold for as long as the risky labels that they were made from."""
    return digest([[at, label, sorted(cases)] for at, label, cases, _ in contract.judgements if label in RISKY])[:16]


def _exported_plain_lines(dataset: Dataset, services: Sequence[int]) -> dict[int, dict[str, Any]]:
    """Return them by service, where the export is all that describes it."""
    statements = statements_in(dataset.collection).filter(service__in=services)
    alone = statements.values("service").annotate(count=Count("id")).filter(count=1).values("service")
    return dict(statements.exclude(plain={}).filter(service__in=alone).values_list("service", "plain"))


def _under_segments(segments: Sequence[Segment], parts: Sequence[Segmentation]) -> set[int]:
    """Return the contract's sentences that lie in any of the segments."""
    sentences = [part.boundaries for part in parts] if segments else []
    firsts = [0, *accumulate(map(len, sentences))]
    return {
        firsts[one.document] + at for one in segments for at in overlapping(sentences[one.document], one.start, one.end)
    }


def _with_categories_of(scheme: dict[str, Any] | None, earlier: dict[str, Any] | None) -> dict[str, Any] | None:
    """A later file of labels may have brought more categories."""
    if not (scheme and earlier):
        return scheme or earlier
    return scheme | {"categories": tuple(dict.fromkeys([*scheme["categories"], *earlier["categories"]]))}


def _anonymous(spans: Sequence[tuple[int, SpanLabel]], pseudonyms: dict[str, str]) -> list[tuple[Any, ...]]:
    """People are numbered as they first appear, which tells nothing of who they are. Their notes are left out."""
    rows = []
    for document, one in sorted(spans, key=lambda span: (span[0], span[1].start, span[1].end)):
        author = one.author
        if author and one.origin != Origin.PREDICTED:
            author = pseudonyms.setdefault(author, PSEUDONYM.format(len(pseudonyms) + 1))
        rows.append((document, one.start, one.end, one.label, one.case, one.categories, str(one.origin), author))
    return list(dict.fromkeys(rows))


def _sources(dataset: Dataset, collections: Collection[int | None]) -> list[dict[str, Any]]:
    lenders = Dataset.objects.filter(collection__in=collections).order_by("id")
    credits = [credit for one in (dataset, *lenders) for credit in one.credits]
    if dataset.releases.exists():
        credits.append(Credit("Labels by the annotators of this site's projects.", name="Projects"))
    return list(map(asdict, dict.fromkeys(credits)))


def _distinct(lines: Sequence[PlainLine]) -> list[str]:
    """Return the lines in the order of the text, and without repeats."""
    distinct: dict[str, str] = {}
    for line in sorted(lines):
        distinct.setdefault(line.text.casefold().rstrip("."), line.text)
    return [text for text in distinct.values() if text]
