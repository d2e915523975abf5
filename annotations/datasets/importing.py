"""Bringing a corpus into a dataset: only what is new is written, one service to a transaction, hidden until the end."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from annotations.corpus import batches
from annotations.corpus.actions import store_version, text_hash
from annotations.corpus.models import Batch, Policy, Segmentation, Service
from annotations.corpus.queries import current_segmentations, segments_in
from annotations.datasets.handover import check_room
from annotations.datasets.marking import Marking
from annotations.datasets.models import ALIGNERS, Dataset, Import
from annotations.datasets.report import ImportReport
from annotations.datasets.totals import tally_points
from annotations.jobs.leases import Lease
from annotations.labels.actions import labels_of_marks, labels_of_votes, store_alignment, store_cases, store_votes
from annotations.labels.aligning import align
from annotations.labels.models import Label, Point
from annotations.labels.queries import as_imported, cases_in, imported_votes, placements_of, scheme_in
from summarizers.corpora import corpus
from summarizers.corpora.credits import Credit
from summarizers.corpora.marks import GIVEN
from summarizers.corpora.vocabulary import joined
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
    licence: str = ""


class Importer:
    """`finish` is called in the transaction that publishes, so that the job ends with it or not at all."""

    def __init__(
        self, incoming: corpus.Corpus, request: Request, lease: Lease, read: Callable[[SourceFile], Document]
    ) -> None:
        self._corpus, self._request, self._lease, self._read = incoming, request, lease, read
        self._report = ImportReport(notes=list(incoming.notes))
        self._splitter = GIVEN if incoming.presplit else SPLITTER
        self._has_split = any(vote.part for service in incoming.services.values() for vote in service.votes)
        self._batch: Batch | None = None
        self._described: list[Service] = []
        self._scheme, self._skipped = incoming.scheme, corpus.Skipped()

    def run(self, finish: Callable[[Dataset | None, ImportReport], Any]) -> None:
        request = self._request
        if not request.dry_run:
            self._batch = batches.begin(request.name, self._lease, invented=request.invented)
        try:
            dataset = Dataset.objects.filter(collection__name=request.name).first()
            aligner = request.aligner or (dataset.aligner if dataset else next(iter(ALIGNERS)))
            self._import_services(dataset, aligner)
            cases = self._new_cases(dataset)
            details = {"aligner": aligner, **self._credits(dataset), **self._lock(dataset)}
            self._report.changed |= bool(cases) or any(
                getattr(dataset, name, None) != details[name] for name in details
            )
            with self._lease.hold():
                if self._batch and self._report.changed:
                    dataset = self._publish(self._batch, cases, details)
                finish(dataset, self._report)
        finally:
            if self._batch:
                batches.discard(self._batch)

    def _import_services(self, dataset: Dataset | None, aligner: str) -> None:
        stored = {service.key: service for service in dataset.collection.services.published()} if dataset else {}
        if dataset:
            check_room(dataset, dict.fromkeys(self._corpus.services.keys() - stored.keys()))
            self._scheme = joined(scheme_in(dataset.collection), self._scheme)
        self._marking = Marking(dataset, self._report)
        realign = bool(dataset and dataset.aligner != aligner)
        incoming = ({key: corpus.Service(key, "") for key in stored} if realign else {}) | self._corpus.services
        for number, (key, service) in enumerate(incoming.items()):
            self._lease.progress(number / len(incoming), f"Reading {key}")
            self._import_service(service, stored.get(key), aligner, realign)
        self._report.notes += self._skipped.notes()
        if not self._report.counts["documents"] and not (dataset and self._report.counts["points"]):
            raise BadInput(
                " ".join(self._report.problems[:3] or self._skipped.notes())
                or f"{self._request.source} has no documents. They go in documents/<service>/, beside points.csv."
            )

    def _import_service(self, incoming: corpus.Service, stored: Service | None, aligner: str, realign: bool) -> None:
        kept = {one.version.policy.key: one for one in current_segmentations([stored])[stored.pk]} if stored else {}
        documents = self._new_documents(incoming, kept)
        if not (stored or documents or incoming.marked or (incoming.points and not self._corpus.crawled)):
            return
        self._report.counts.update(services=1, new_services=int(stored is None))
        if stored and not incoming.marked:  # An export states the folds that the dataset dealt, and must not fix them.
            self._describe(stored, incoming)
        placements = list(placements_of(stored)) if stored else []
        points = self._merged_points(incoming, [placement.point for placement in placements])
        labels, splitters = self._new_labels(incoming, documents, kept), {}
        for key, revision in self._marking.revisions(incoming.marked, stored, kept).items():
            if revision.document:
                documents[key], splitters[key] = revision.document, revision.splitter
            if revision.marks:
                labels[key] = labels_of_marks(revision.marks)
        is_realigned = documents or realign or points != [placement.point for placement in placements]
        if not (is_realigned or labels):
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
                versions = {key: part.version_id for key, part in kept.items()}
                for key, document in documents.items():
                    splitter = splitters.get(key, self._splitter)
                    versions[key] = self._store_document(service, key, document, incoming.documents.get(key), splitter)
                if is_realigned:
                    store_alignment(service, self._batch, aligner, matches, contract, [versions[key] for key in keys])
                for key, own in labels.items():
                    store_votes(own, versions[key], self._scheme, self._batch)

    def _store_document(
        self, service: Service, key: str, document: Document, file: SourceFile | None, splitter: str
    ) -> int:
        is_named = file and not (document.segments or self._corpus.crawled)
        defaults = {"title": title_of(file.path.stem if file and is_named else key), "batch": self._batch}
        policy, _ = Policy.objects.get_or_create(service=service, key=key, defaults=defaults)
        return store_version(
            policy, document, str(file.path) if file else self._request.source, self._batch, splitter
        ).pk

    def _new_labels(
        self, incoming: corpus.Service, documents: Mapping[str, Document], kept: Mapping[str, Segmentation]
    ) -> dict[str, list[Label]]:
        """By the document's key: the votes on its segments, or else the labels that follow it to a new version."""
        if incoming.votes:
            labels = dict.fromkeys(incoming.documents, self._new_votes(incoming, documents, kept))
        else:
            changed = documents.keys() & kept.keys()
            labels = {key: labels_of_marks(self._marking.carried(kept[key], documents[key])) for key in sorted(changed)}
        return {key: own for key, own in labels.items() if own}

    def _new_votes(
        self, incoming: corpus.Service, documents: Mapping[str, Document], kept: Mapping[str, Segmentation]
    ) -> list[Label]:
        """All of the service's, if any differs from those in force. An import without a split keeps the stored one."""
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
                if self._corpus.crawled:
                    self._skipped.add("Documents that are empty or cannot be read were skipped", file.path.name)
                    continue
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
        for identity in points.keys() - incoming.points.keys():
            if points[identity].tosdr_id in incoming.refreshed:
                self._report.counts["withdrawn_points"] += 1
                del points[identity]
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

    def _credits(self, dataset: Dataset | None) -> dict[str, Any]:
        """A credit that comes with new data joins the earlier ones. One that comes alone corrects the last typed."""
        request, said = self._request, dataset.credit if dataset else ""
        credits = dataset.credits if dataset else []
        typed = [Credit.stated(request.credit, request.licence)] if request.credit or request.licence else []
        wrong = next((one for one in reversed(credits) if not one.name), None)
        if wrong and typed and typed[0] not in credits and not self._report.changed:
            typed = [Credit.stated(request.credit or wrong.credit, request.licence or wrong.licence)]
            if typed != [wrong]:
                credits.remove(wrong)
                said = said.replace(str(wrong), "", 1).strip()
        added = [one for one in dict.fromkeys([*self._corpus.credits, *typed]) if one not in credits]
        return {"credit": " ".join([said, *map(str, added)]).strip(), "sources": list(map(asdict, credits + added))}

    def _lock(self, dataset: Dataset | None) -> dict[str, Any]:
        """An export's locked test split stays locked in the dataset that it starts."""
        locked = sorted(self._corpus.locked)
        if dataset and not set(locked) <= set(dataset.locked):
            self._report.notes.append("The file's locked test split is kept only when it starts a new dataset.")
        return {"locked": locked} if locked and not dataset else {}

    def _publish(self, batch: Batch, cases: list[Case], details: dict[str, Any]) -> Dataset:
        batches.publish(batch)
        store_cases(batch.collection, cases)
        Service.objects.bulk_update(self._described, DETAILS)
        dataset, _ = Dataset.objects.update_or_create(collection=batch.collection, defaults=details)
        tally_points(dataset)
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
