"""Bringing a corpus into a dataset: only what is new is written, one service to a transaction, hidden until the end."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from annotations.corpus import batches
from annotations.corpus.actions import store_version, text_hash
from annotations.corpus.models import Batch, Policy, Segmentation, Service
from annotations.corpus.queries import current_segmentations, segments_in
from annotations.datasets.handover import check_room
from annotations.datasets.models import ALIGNERS, Dataset, Import
from annotations.datasets.report import ImportReport
from annotations.jobs.leases import Lease
from annotations.labels.actions import labels_of_votes, store_alignment, store_cases, store_votes
from annotations.labels.aligning import align
from annotations.labels.models import Label, Point
from annotations.labels.queries import as_imported, cases_in, imported_votes, placements_of
from summarizers.corpora import claudette, corpus
from summarizers.errors import BadInput
from summarizers.text.names import title_of
from summarizers.text.sentences import SPLITTER
from summarizers.text.sources import SourceFile
from summarizers.types import RISKY, Case, Contract, Document

DETAILS = ("name", "url", "split_group", "fold", "read_whole")


@dataclass(frozen=True)
class Request:
    name: str
    source: str
    aligner: str = ""
    credit: str = ""
    dry_run: bool = False
    invented: bool = False


class Importer:
    """`finish` is called in the transaction that publishes, so that the job ends with it or not at all."""

    def __init__(
        self, incoming: corpus.Corpus, request: Request, lease: Lease, read: Callable[[SourceFile], Document]
    ) -> None:
        self._corpus, self._request, self._lease, self._read = incoming, request, lease, read
        self._report = ImportReport(notes=list(incoming.notes))
        self._splitter = claudette.SPLITTER if incoming.presplit else SPLITTER
        self._has_split = any(vote.part for service in incoming.services.values() for vote in service.votes)
        self._batch: Batch | None = None
        self._described: list[Service] = []

    def run(self, finish: Callable[[Dataset | None, ImportReport], Any]) -> None:
        request = self._request
        if not request.dry_run:
            self._batch = batches.begin(request.name, self._lease, invented=request.invented)
        try:
            dataset = Dataset.objects.filter(collection__name=request.name).first()
            aligner = request.aligner or (dataset.aligner if dataset else next(iter(ALIGNERS)))
            self._import_services(dataset, aligner)
            cases = self._new_cases(dataset)
            credit = request.credit or (dataset.credit if dataset else "") or self._corpus.credit
            self._report.changed |= bool(cases) or not dataset or (dataset.credit, dataset.aligner) != (credit, aligner)
            with self._lease.hold():
                if self._batch and self._report.changed:
                    dataset = self._publish(self._batch, cases, aligner, credit)
                finish(dataset, self._report)
        finally:
            if self._batch:
                batches.discard(self._batch)

    def _import_services(self, dataset: Dataset | None, aligner: str) -> None:
        stored = {service.key: service for service in dataset.collection.services.published()} if dataset else {}
        if dataset:
            check_room(dataset, dict.fromkeys(self._corpus.services.keys() - stored.keys()))
        realign = bool(dataset and dataset.aligner != aligner)
        incoming = ({key: corpus.Service(key, "") for key in stored} if realign else {}) | self._corpus.services
        for number, (key, service) in enumerate(incoming.items()):
            self._lease.progress(number / len(incoming), f"Reading {key}")
            self._import_service(service, stored.get(key), aligner, realign)
        if not self._report.counts["documents"] and not (dataset and self._report.counts["points"]):
            raise BadInput(
                " ".join(self._report.problems[:3])
                or f"{self._request.source} has no documents. They go in documents/<service>/, beside points.csv."
            )

    def _import_service(self, incoming: corpus.Service, stored: Service | None, aligner: str, realign: bool) -> None:
        kept = {one.version.policy.key: one for one in current_segmentations([stored])[stored.pk]} if stored else {}
        documents = self._new_documents(incoming, kept)
        if not (stored or documents or incoming.points):
            return
        self._report.counts.update(services=1, new_services=int(stored is None))
        if stored:
            self._describe(stored, incoming)
        placements = list(placements_of(stored)) if stored else []
        points = self._merged_points(incoming, [placement.point for placement in placements])
        votes = self._new_votes(incoming, documents, kept)
        if not (documents or realign or votes or any(point.pk is None for point in points)):
            self._count([(placement.point, placement.finding) for placement in placements])
            return
        keys = sorted({*kept, *documents})
        if not keys:
            self._report.notes.append(f"{incoming.key} has points and no documents, so none of them could be found.")
        contract = Contract(tuple(documents.get(key) or kept[key].document() for key in keys))
        matches = align(points, contract, keys, aligner)
        self._count([(point, match.status) for point, match in matches])
        self._report.changed = True
        if self._batch:
            with self._lease.hold():
                service = stored or _create_service(incoming, self._batch)
                new_ids = _store_documents(service, incoming, documents, self._batch, self._splitter)
                version_ids = [new_ids.get(key) or kept[key].version_id for key in keys]
                store_alignment(service, self._batch, aligner, matches, contract, version_ids)
                if votes and self._corpus.scheme:
                    store_votes(
                        votes, version_ids[keys.index(next(iter(incoming.documents)))], self._corpus.scheme, self._batch
                    )

    def _new_votes(
        self, incoming: corpus.Service, documents: Mapping[str, Document], kept: Mapping[str, Segmentation]
    ) -> list[Label]:
        """All of the service's, if any differs from those in force. An import without a split keeps the stored one."""
        if not incoming.votes:
            return []
        (key,) = incoming.documents
        stored = [] if key in documents else imported_votes(kept[key].version_id)
        segments = documents[key].segments if key in documents else segments_in(kept[key])
        if max(vote.segment for vote in incoming.votes) + 1 != len(segments):
            raise BadInput(
                f"{incoming.documents[key].name} has other segments than before. Import it under a new name."
            )
        labels = labels_of_votes(incoming.votes, segments)
        if not self._has_split:
            labels += [label for label in stored if label.part]
        self._report.counts.update(segments=len(segments))
        self._report.counts.update(f"{label.origin}_votes" for label in labels)
        self._report.counts.update(f"{label.part}_segments" for label in labels if label.part)

        def contents(some: list[Label]) -> list[tuple[Any, ...]]:
            return sorted((label.start, label.origin, label.annotator, label.part, label.classes) for label in some)

        return labels if contents(labels) != contents(stored) else []

    def _new_documents(self, incoming: corpus.Service, kept: Mapping[str, Segmentation]) -> dict[str, Document]:
        documents = {}
        for key, file in incoming.documents.items():
            try:
                document = self._read(file)
            except BadInput as problem:
                if self._corpus.has_labels:  # Skipping it would quietly lose the labels on it.
                    raise
                self._report.problems.append(str(problem))
                continue
            self._report.counts["documents"] += 1
            if key not in kept or kept[key].version.sha256 != text_hash(document):
                self._report.counts["revised" if key in kept else "new_documents"] += 1
                documents[key] = document
                if key in kept:
                    self._report.notes.append(f"{file.name} is now the current version of {incoming.key}/{key}.")
        return documents

    def _merged_points(self, incoming: corpus.Service, stored: list[Point]) -> list[Point]:
        """The stored points with the incoming ones laid over them. Those that are new or changed have no id yet."""
        points = {as_imported(point).identity: point for point in stored}
        self._report.counts.update(points=len(incoming.points))
        if incoming.points:
            self._report.counts.update(kept_points=len(points.keys() - incoming.points.keys()))
        for identity, point in incoming.points.items():
            earlier = as_imported(points[identity]) if identity in points else None
            # A column that this import leaves out keeps its stored value.
            merged = (asdict(earlier) if earlier else {}) | {
                name: value for name, value in asdict(point).items() if value not in ("", None)
            }
            if earlier is None or merged != asdict(earlier):
                self._report.counts["changed_points" if earlier else "new_points"] += 1
                points[identity] = Point(**merged)
        return list(points.values())

    def _count(self, findings: list[tuple[Point, str]]) -> None:
        self._report.findings.update(finding for _, finding in findings)
        self._report.risky_findings.update(finding for point, finding in findings if point.classification in RISKY)

    def _describe(self, stored: Service, incoming: corpus.Service) -> None:
        stated = {
            name: value
            for name in DETAILS
            if (value := getattr(incoming, name)) not in ("", None, getattr(stored, name))
        }
        if stated:
            vars(stored).update(stated)
            self._described.append(stored)
            self._report.changed = True

    def _new_cases(self, dataset: Dataset | None) -> list[Case]:
        stored = cases_in(dataset.collection) if dataset else {}
        cases = self._corpus.points_only_cases | stored
        for key, case in self._corpus.cases.items():  # What cases.csv leaves empty is kept from the points.
            cases[key] = replace(cases.get(key, case), **{name: value for name, value in asdict(case).items() if value})
        return [case for key, case in cases.items() if stored.get(key) != case]

    def _publish(self, batch: Batch, cases: list[Case], aligner: str, credit: str) -> Dataset:
        batches.publish(batch)
        store_cases(batch.collection, cases)
        Service.objects.bulk_update(self._described, DETAILS)
        dataset, _ = Dataset.objects.update_or_create(
            collection=batch.collection, defaults={"aligner": aligner, "credit": credit}
        )
        Import.objects.create(
            dataset=dataset, job=self._lease.job, source=self._request.source, report=self._report.to_json()
        )
        return dataset


def _create_service(incoming: corpus.Service, batch: Batch) -> Service:
    return Service.objects.create(
        collection=batch.collection,
        batch=batch,
        key=incoming.key,
        name=incoming.name or incoming.folder,
        url=incoming.url,
        split_group=incoming.split_group,
        fold=incoming.fold,
        read_whole=bool(incoming.read_whole),
    )


def _store_documents(
    service: Service, incoming: corpus.Service, documents: Mapping[str, Document], batch: Batch, splitter: str
) -> dict[str, int]:
    version_ids = {}
    for key, document in documents.items():
        file = incoming.documents[key]
        policy, _ = Policy.objects.get_or_create(
            service=service,
            key=key,
            defaults={"title": title_of(key if document.segments else file.path.stem), "batch": batch},
        )
        version_ids[key] = store_version(policy, document, str(file.path), batch, splitter).pk
    return version_ids
