"""An import brings a corpus into a dataset, in place of what its source said before.

Only what differs is written, a few services to a transaction at most, hidden until the end.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef

from annotations.corpus import batches
from annotations.corpus.models import Batch, Policy, Service
from annotations.datasets.actions import dataset_name, note_change
from annotations.datasets.credits import credit_fields
from annotations.datasets.handover import check_room
from annotations.datasets.models import ALIGNERS, Dataset, Import, StoredLayer
from annotations.datasets.report import ImportReport
from annotations.datasets.service_groups import Group, GroupImport, Terms, grouped
from annotations.datasets.service_import import Pending
from annotations.datasets.sources import Sources
from annotations.datasets.statements import DETAILS, put_in_force, statements_in
from annotations.datasets.tasks import ImportServices
from annotations.datasets.totals import tally_points
from annotations.jobs.leases import Lease
from annotations.jobs.parcels import Parcel
from annotations.jobs.sharing import share_out
from annotations.labels.actions import store_cases
from annotations.labels.queries import cases_in
from summarizers.corpora import corpus
from summarizers.corpora.formats.reference_tables import add_references
from summarizers.errors import BadInput, listed
from summarizers.io.sources import SourceFile
from summarizers.types import Case, Document

AT_ONCE = 500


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

    By then `name` is the dataset's, and `state` the one that the import started from. It is the `Work` whose
    pieces are groups of services.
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

    def cost(self, group: Group) -> int:
        return group.size

    def do(self, group: Group) -> Any:
        def progress(done: float, step: str) -> None:
            self._lease.progress((group.first + done * len(group.services)) / self._total, step)

        return self._groups.run(group, self._lease.write, progress)

    def parcel(self, group: Group) -> Parcel | None:
        """A corpus with a reader of its own is read here."""
        return None if self._corpus.read else self._groups.parcel(group)

    def absorb(self, outcome: Any) -> None:
        self._report.absorb(outcome["report"])
        self._pending.absorb(Pending(**outcome["pending"]))
        for name in outcome["skipped"]:
            self._skipped.add("Documents that are empty or cannot be read were skipped", name)

    def _import_services(self, dataset: Dataset | None, sources: Sources, aligner: str, batch: Batch | None) -> None:
        incoming = self._corpus
        if incoming.references:
            add_references(incoming, _with_texts(dataset, but_for=sources.key) if dataset else ())
        realigns, affected = bool(dataset and dataset.aligner != aligner), Service.objects.none()
        if dataset:
            stored = dataset.collection.services.published()
            lent = dataset.releases.values_list("segmentation__version__policy__service__key", flat=True)
            named = (key for key in set(lent) if key in incoming.services)
            check_room(dataset, {key: None for key in named if not stored.filter(key=key).exists()})
            stated = statements_in(dataset.collection).filter(source=sources.key, service=OuterRef("pk"))
            affected = stored if realigns else stored.filter(Exists(stated))
            self._name_source(sources)
        terms = Terms(
            dataset=dataset.pk if dataset else None,
            batch=batch.pk if batch else None,
            source=sources.key,
            file=self._request.file,
            aligner=aligner,
            realigns=realigns,
            scheme=sources.scheme,
            presplit=incoming.presplit,
            crawled=incoming.crawled,
            has_labels=incoming.has_labels,
        )
        keys = affected.values_list("key", flat=True).iterator()
        lacking = sorted(key for key in keys if key not in incoming.services)
        self._groups, self._total = GroupImport(terms, self._read), len(incoming.services) + len(lacking)
        share_out(self._lease, self, grouped(incoming.services.values(), lacking), ImportServices)
        self._report.notes += self._skipped.notes()
        counts = self._report.counts
        if not counts["documents"] and not (dataset and (counts["points"] or counts["references"])):
            raise BadInput(
                " ".join(self._report.problems[:3] or self._skipped.notes())
                or f"{self._request.file} has no documents. They go in documents/<service>/, beside points.csv."
            )
        if dataset and (locked := sorted({key for _, key in self._pending.dropped} & set(dataset.locked))):
            self._report.notes.append(f"The source no longer has these of the locked test split: {listed(locked)}.")

    def _name_source(self, sources: Sources) -> None:
        if sources.earlier:
            self._report.notes.insert(0, f"It takes the place of what {sources.earlier} said before.")
        elif sources.others:
            self._report.notes.insert(0, f"It is a new source, beside {listed(map(str, sources.others), 5)}.")

    def _lock(self, dataset: Dataset | None) -> dict[str, Any]:
        """An export's locked test split stays locked in the dataset that it starts."""
        locked = sorted(self._corpus.locked)
        if dataset and not set(locked) <= set(dataset.locked):
            self._report.notes.append("The file's locked test split is kept only when it starts a new dataset.")
        return {"locked": locked} if locked and not dataset else {}

    def _publish(self, batch: Batch, sources: Sources, cases: list[Case], details: dict[str, Any]) -> Dataset:
        pending, collection = self._pending, batch.collection
        batches.publish(batch)
        put_in_force(batch, sources.key, (pk for pk, _ in pending.dropped))
        for start in range(0, len(pending.withdrawn), AT_ONCE):
            Policy.objects.filter(pk__in=pending.withdrawn[start : start + AT_ONCE]).update(current=None)
        for start in range(0, len(pending.described), AT_ONCE):
            Service.objects.bulk_update([Service(**one) for one in pending.described[start : start + AT_ONCE]], DETAILS)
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
