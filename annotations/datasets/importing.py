"""An import brings a corpus into a dataset, in place of what its source said before.

Only what differs is written, one service to a transaction, hidden until the end.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from annotations.corpus import batches
from annotations.corpus.models import Batch, Policy, Service
from annotations.datasets.actions import dataset_name, note_change
from annotations.datasets.credits import credit_fields
from annotations.datasets.handover import check_room
from annotations.datasets.models import ALIGNERS, Dataset, Import, StoredLayer
from annotations.datasets.released_labels import LabelOverlay
from annotations.datasets.report import ImportReport
from annotations.datasets.service_import import Pending, Run, ServiceImport
from annotations.datasets.sources import Sources
from annotations.datasets.statements import DETAILS, put_in_force, statements_in
from annotations.datasets.totals import tally_points
from annotations.jobs.leases import Lease
from annotations.labels.actions import store_cases
from annotations.labels.queries import cases_in
from summarizers.corpora import corpus
from summarizers.corpora.formats.reference_tables import add_references
from summarizers.errors import BadInput, listed
from summarizers.io.sources import SourceFile
from summarizers.types import Case, Document


@dataclass(frozen=True)
class Request:
    """`file` is what is imported. It is a `source` of that name, unless it is said to be another.

    `reviewed` is the `state` of the dataset for which a person has approved the import, or None if nobody need.
    In any other state it is only previewed.
    """

    name: str
    file: str
    aligner: str = ""
    credit: str = ""
    dry_run: bool = False
    invented: bool = False
    licence: str = ""
    source: str = ""
    reviewed: str | None = None


class Importer:
    """`finish` is called in the transaction that publishes, so that the job ends with it or not at all.

    By then `name` is the dataset's, and `state` the one that the import started from.
    """

    def __init__(
        self, incoming: corpus.Corpus, request: Request, lease: Lease, read: Callable[[SourceFile], Document]
    ) -> None:
        self._corpus, self._request, self._lease, self._read = incoming, request, lease, read
        self._report, self._pending = ImportReport(notes=list(incoming.notes)), Pending()
        self._skipped = corpus.Skipped()
        self.name, self.state, self.awaits_review = dataset_name(request.name), "", False

    def run(self, finish: Callable[[Dataset | None, ImportReport], Any]) -> None:
        request = self._request
        batch = None if request.dry_run else batches.begin(self.name, self._lease, invented=request.invented)
        try:
            dataset = Dataset.objects.filter(collection__name=self.name).first()
            if dataset and dataset.is_history:
                raise BadInput(f"{dataset} is a history, and takes only dated documents. Use another name.")
            self.state = dataset.state if dataset else ""
            self.awaits_review = not request.dry_run and request.reviewed not in (None, self.state)
            writing = None if self.awaits_review else batch
            sources = Sources(dataset, request.source or request.file, self._corpus)
            aligner = request.aligner or (dataset.aligner if dataset else next(iter(ALIGNERS)))
            self._import_services(dataset, sources, aligner, writing)
            stored = cases_in(dataset.collection) if dataset else {}
            cases = [case for key, case in sources.cases().items() if stored.get(key) != case]
            self._report.changed |= bool(cases or sources.withdrawn_cases())
            credits = credit_fields(
                dataset, self._corpus.credits, request.credit, request.licence, has_new_data=self._report.changed
            )
            details = {"aligner": aligner, **credits, **self._lock(dataset)}
            self._report.changed |= any(getattr(dataset, name, None) != details[name] for name in details)
            with self._lease.hold():
                if writing and (self._report.changed or self._pending.is_restated or sources.is_restated):
                    dataset = self._publish(writing, sources, cases, details)
                finish(dataset, self._report)
        finally:
            if batch:
                batches.discard(batch)

    def _import_services(self, dataset: Dataset | None, sources: Sources, aligner: str, batch: Batch | None) -> None:
        stored = {service.key: service for service in dataset.collection.services.published()} if dataset else {}
        if self._corpus.references:
            add_references(self._corpus, _with_texts(dataset, but_for=sources.key) if dataset else ())
        realigns, affected = bool(dataset and dataset.aligner != aligner), []
        if dataset:
            check_room(dataset, dict.fromkeys(self._corpus.services.keys() - stored.keys()))
            stated = statements_in(dataset.collection).filter(source=sources.key).order_by("id")
            affected = list(stored if realigns else stated.values_list("service__key", flat=True))
            self._name_source(sources)
        overlay = LabelOverlay(dataset) if dataset else None
        run = Run(
            report=self._report,
            overlay=overlay,
            cases=overlay.cases | cases_in(dataset.collection) if dataset and overlay else {},
            scheme=sources.scheme,
            corpus=self._corpus,
            source=sources.key,
            file=self._request.file,
            aligner=aligner,
            realigns=realigns,
            read=self._document,
            pending=self._pending,
        )
        incoming = {key: corpus.Service(key, "") for key in affected} | self._corpus.services
        for number, (key, service) in enumerate(incoming.items()):
            self._lease.progress(number / len(incoming), f"Reading {key}")
            change = ServiceImport(run, service, stored.get(key))
            if batch and change.has_writes:
                with self._lease.hold():
                    change.store(batch)
        self._report.notes += self._skipped.notes()
        counts = self._report.counts
        if not counts["documents"] and not (dataset and (counts["points"] or counts["references"])):
            raise BadInput(
                " ".join(self._report.problems[:3] or self._skipped.notes())
                or f"{self._request.file} has no documents. They go in documents/<service>/, beside points.csv."
            )
        if dataset and (locked := sorted({one.key for one in self._pending.dropped} & set(dataset.locked))):
            self._report.notes.append(f"The source no longer has these of the locked test split: {listed(locked)}.")

    def _name_source(self, sources: Sources) -> None:
        if sources.earlier:
            self._report.notes.insert(0, f"It takes the place of what {sources.earlier} said before.")
        elif sources.others:
            self._report.notes.insert(0, f"It is a new source, beside {listed(map(str, sources.others), 5)}.")

    def _document(self, file: SourceFile) -> Document | None:
        try:
            return self._read(file)
        except BadInput as problem:
            if self._corpus.crawled:
                self._skipped.add("Documents that are empty or cannot be read were skipped", file.path.name)
            elif self._corpus.has_labels:  # Skipping it would quietly lose the labels on it.
                raise
            else:
                self._report.problems.append(str(problem))
            return None

    def _lock(self, dataset: Dataset | None) -> dict[str, Any]:
        """An export's locked test split stays locked in the dataset that it starts."""
        locked = sorted(self._corpus.locked)
        if dataset and not set(locked) <= set(dataset.locked):
            self._report.notes.append("The file's locked test split is kept only when it starts a new dataset.")
        return {"locked": locked} if locked and not dataset else {}

    def _publish(self, batch: Batch, sources: Sources, cases: list[Case], details: dict[str, Any]) -> Dataset:
        pending, collection = self._pending, batch.collection
        batches.publish(batch)
        put_in_force(batch, sources.key, pending.dropped)
        Policy.objects.bulk_update([Policy(pk=pk, current=None) for pk in pending.withdrawn], ["current"])
        Service.objects.bulk_update(pending.described, DETAILS)
        store_cases(collection, cases)
        collection.cases.filter(key__in=sources.withdrawn_cases()).delete()
        dataset, _ = Dataset.objects.update_or_create(collection=collection, defaults=details)
        sources.own.dataset = dataset
        sources.own.save()
        if self._report.changed:
            tally_points(dataset)
            note_change(dataset)
            report = self._report.to_json()
            Import.objects.create(dataset=dataset, job=self._lease.job, source=self._request.file, report=report)
        return dataset


def _with_texts(dataset: Dataset, *, but_for: str) -> set[str]:
    """Return the keys of the services whose texts another source gives."""
    layers = StoredLayer.objects.filter(statement__in=statements_in(dataset.collection).exclude(source=but_for))
    return set(layers.exclude(whole=False, rows=[]).values_list("statement__service__key", flat=True))
