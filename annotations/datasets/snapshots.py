from collections.abc import Collection, Iterator, Mapping, Sequence

from django.db import transaction

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import contract_of, segmentations_by_id
from annotations.datasets.bias import bias_warnings
from annotations.datasets.freezing import Frozen, Member, Protocol, digest, freeze
from annotations.datasets.models import JUDGED, Dataset, FrozenContract, Snapshot
from annotations.datasets.totals import totals_json
from summarizers.corpora import overlap
from summarizers.corpora.folds import DEFAULT_FOLDS, LOCKED, WITHHELD, assign_folds
from summarizers.errors import BadInput, listed
from summarizers.io.scratch import batched
from summarizers.types import Example, Judgement, Progress, Reference, Segment, stage

STORED_AT_ONCE = 50


def take_snapshot(dataset: Dataset, progress: Progress, protocol: Protocol | None = None) -> Snapshot:
    """Return a snapshot of the dataset as it is now, reusing one that is equal. It becomes the current one."""
    revision = None
    # The services are read outside any transaction, so start again if the dataset changed meanwhile.
    while revision != (revision := _refreshed(dataset).revision):
        if dataset.unfinished:
            raise BadInput(
                f"{dataset} has only part of {listed(dataset.unfinished)}. "
                "Wait for its import or, if that has stopped, import it again under the same name."
            )
        frozen = freeze(dataset, protocol, stage(progress, 0, 0.4))
    snapshot = _equal(dataset, frozen) or _store(dataset, frozen, protocol, progress)
    if snapshot.sources != frozen.sources:
        dataset.snapshots.filter(pk=snapshot.pk).update(sources=frozen.sources)
        snapshot.sources = frozen.sources
    if protocol is None:
        Dataset.objects.filter(pk=dataset.pk, revision=revision).update(snapshot=snapshot, snapshot_revision=revision)
        _refreshed(dataset)
    return snapshot


def _refreshed(dataset: Dataset) -> Dataset:
    dataset.refresh_from_db(fields=["locked", "sources", "revision", "snapshot", "snapshot_revision", "unfinished"])
    return dataset


def _equal(dataset: Dataset, frozen: Frozen) -> Snapshot | None:
    return dataset.snapshots.filter(content=frozen.content, provenance=frozen.provenance).first()


def _store(dataset: Dataset, frozen: Frozen, protocol: Protocol | None, progress: Progress) -> Snapshot:
    members = frozen.members

    def samples() -> Iterator[tuple[str, overlap.Hashes]]:
        for number, (member, contract) in enumerate(zip(members, frozen.contracts, strict=True)):
            progress(0.4 + 0.4 * number / len(members), "Finding services that share their text")
            yield member.key, overlap.sample(overlap.phrases(contract_of(segmentations_by_id(contract.segmentations))))

    stated = {one.key: one.split_group for one in members if one.split_group}
    groups = overlap.group_services(samples(), stated, stage(progress, 0.8, 1))
    folds = _folds(members, groups, dataset.snapshot, dataset.locked)

    def contracts() -> Iterator[FrozenContract]:
        for member, contract in zip(members, frozen.contracts, strict=True):
            contract.group, contract.fold = groups[member.key], folds[member.key]
            yield contract

    details = {
        "totals_json": totals_json(contracts(), bias_warnings(frozen.contracts)),
        "content": frozen.content,
        "provenance": frozen.provenance,
        "cases": frozen.cases,
        "scheme_json": frozen.scheme,
        "sources": frozen.sources,
        "protocol": protocol.name if protocol else "",
    }
    with transaction.atomic():
        Dataset.objects.select_for_update().get(pk=dataset.pk)
        if equal := _equal(dataset, frozen):
            return equal
        hashed = [frozen.content, groups, folds]
        is_taken = dataset.snapshots.filter(hash=digest(hashed)).exists()
        snapshot = dataset.snapshots.create(hash=digest(hashed + [frozen.provenance] * is_taken), **details)
        for some in batched(contracts(), STORED_AT_ONCE):
            for contract in some:
                contract.snapshot = snapshot
            FrozenContract.objects.bulk_create(some)
    return snapshot


def _folds(
    members: Sequence[Member], groups: Mapping[str, str], previous: Snapshot | None, locked: Collection[str]
) -> dict[str, int]:
    earlier = (
        dict(previous.contracts.filter(JUDGED, fold__gte=0).values_list("service__key", "fold")) if previous else {}
    )
    stated = {one.key: one.fold for one in members if one.fold is not None}
    # The labelled services are dealt first, since only they make a fold large or small.
    labelled = {one.key: groups[one.key] for one in members if one.judged}
    folds = assign_folds(groups, DEFAULT_FOLDS, assign_folds(labelled, DEFAULT_FOLDS, earlier | stated)) | stated
    locked = set(locked)
    sealed = {groups[key] for key in locked if key in groups}
    return folds | {key: LOCKED if key in locked else WITHHELD for key, group in groups.items() if group in sealed}


def data_hash(snapshot: Snapshot) -> str:
    """This hash covers what an experiment reads, and not where it came from, so an imported export has the same."""
    services = {}
    for one in snapshot.contracts.select_related("service").defer("spans").iterator(chunk_size=20):
        parts = Segmentation.objects.filter(pk__in=one.segmentations)
        texts = {
            pk: [text, bytes(packed).hex(), _heading_ends(headings, bytes(packed))]
            for pk, text, packed, headings in parts.values_list("pk", "version__sha256", "packed", "version__headings")
        }
        labels = [[at, label, sorted(risky), sorted(others)] for at, label, risky, others in one.judgements]
        own = [list(map(texts.get, one.segmentations)), labels, one.plain, one.segments, one.written]
        services[one.service.key] = digest([one.group, one.fold, *own])
    return digest([services, snapshot.cases])


def _heading_ends(headings: Sequence[Sequence[int]], packed: bytes) -> list[int]:
    """A heading without words is no sentence, so it is in no summary and no export."""
    ends = {one.end for one in Segmentation(packed=packed).boundaries}
    return [end for _, end, _ in headings if end in ends]


def frozen_contracts(snapshot: Snapshot) -> list[FrozenContract]:
    """Return the contracts that can train or test a model. A service with no labels can do neither."""
    return sorted(snapshot.contracts.filter(labelled__gt=0).select_related("service"), key=lambda one: one.service.key)


def example_of(frozen: FrozenContract, parts: Sequence[Segmentation] = ()) -> Example:
    """`parts` are its segmentations, if those are at hand."""
    return Example(
        service=frozen.service.key,
        contract=contract_of(parts or segmentations_by_id(frozen.segmentations)),
        judgements={
            at: Judgement(worst, tuple(risky), tuple(others)) for at, worst, risky, others in frozen.judgements
        },
        plain=tuple(frozen.plain),
        group=frozen.group,
        fold=frozen.fold,
        cases=frozen.snapshot.cases_by_key,
        segments=tuple(
            Segment(document, start, end, tuple(categories), part, tuple(published))
            for document, start, end, categories, part, published in frozen.segments
        ),
        written=tuple(map(Reference._make, frozen.written)),
    )
