"""A history only adds to its dataset. What a transaction stores shows at once, so it can stop anywhere."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from annotations.corpus import batches
from annotations.corpus.models import Batch, Recording
from annotations.datasets import actions
from annotations.datasets.credits import credit_fields
from annotations.datasets.history_report import HistoryReport
from annotations.datasets.importing import Request
from annotations.datasets.models import Dataset
from annotations.datasets.policy_groups import Group, grouped, import_group, parcel_of
from annotations.datasets.policy_import import Addition, Read, Terms, store_addition
from annotations.datasets.sources import source_key
from annotations.datasets.tasks import ImportVersions
from annotations.jobs.leases import Lease
from annotations.jobs.parcels import Parcel
from annotations.jobs.sharing import share_out
from summarizers.corpora.histories.listing import Listing
from summarizers.documents.versions import ReadVersion
from summarizers.errors import BadInput
from summarizers.types import stage


class HistoryImporter:
    """It is used as an `Importer` is, and its pieces are groups of policies. `keep_all` is that of `Terms`."""

    def __init__(
        self,
        listing: Listing,
        request: Request,
        lease: Lease,
        read: Callable[[bytes, str, str], ReadVersion],
        *,
        keep_all: bool = False,
    ) -> None:
        self._listing, self._request, self._lease, self._read = listing, request, lease, Read(listing.read, read)
        self._source, self._report = request.source or request.file, HistoryReport(notes=listing.notes)
        self._dataset: Dataset | None = None
        # `_lock` is set only if the import is to write.
        self._lock: Batch | None = None
        self._batch: Batch | None = None
        self._waiting: list[Addition] = []
        self._last_service = ""
        self.name, self.state, self.awaits_review = actions.dataset_name(request.name), "", False
        self._terms = Terms(self.name, source_key(self._source), keep_all)

    def run(self, finish: Callable[[Dataset | None, HistoryReport], Any]) -> None:
        request = self._request
        # This batch stays hidden and empty, and keeps other imports out. The rows go into one that is published.
        lock = None if request.dry_run else batches.begin(self.name, self._lease, invented=False)
        try:
            self._dataset = dataset = Dataset.objects.filter(collection__name=self.name).first()
            if dataset and not dataset.is_history:
                raise BadInput(f"{dataset} is not a history, and its labels lie on its present texts. Use a new name.")
            self.state = dataset.state if dataset else ""
            self.awaits_review = not request.dry_run and request.reviewed not in (None, self.state)
            self._lock = None if self.awaits_review else lock
            self._import_policies()
            self._finish(finish)
        finally:
            if lock:
                batches.discard(lock)

    def cost(self, group: Group) -> int:
        return group.size

    def do(self, group: Group) -> Any:
        total = self._listing.size
        progress = stage(self._lease.progress, group.first / total, (group.first + group.entries) / total)
        return import_group(self._terms, group, self._read, self._keep if self._lock else None, progress)

    def parcel(self, group: Group) -> Parcel:
        return parcel_of(self._terms, group, self._listing.read)

    def absorb(self, outcome: Any) -> None:
        self._report.absorb(outcome["report"])
        for key, is_new in outcome["services"]:
            if key != self._last_service:
                self._report.counts["services"] += 1
                self._report.changes["services", "added"] += is_new
            self._last_service = key

    def _import_policies(self) -> None:
        report, policies, done = self._report, self._listing.policies(), 0
        own = Recording.objects.filter(version__policy__service__collection__name=self.name)
        report.counts["absent"] = own.filter(source=self._terms.source).count()
        # Other workers need the batch, which is made with the first thing that is stored.
        while self._lock and not self._batch and (listed := next(policies, None)):
            self.absorb(self.do(Group([listed], done)))
            done += len(listed.entries)
        share_out(self._lease, self, grouped(policies, done), ImportVersions)
        if not (self._dataset or report.counts["versions"]):
            raise BadInput(f"{self._request.file} has no version that can be used. {' '.join(report.aside_lines())}")

    def _keep(self, addition: Addition) -> None:
        """A dataset is made only once it has a version, and what was set aside waits for that."""
        self._waiting.append(addition)
        if not (self._lock and (self._dataset or addition.packed.versions)):
            return
        with self._lease.hold():
            if not self._batch:
                self._dataset, self._batch = actions.begin_history(self._lock, self._source)
                self._terms = replace(self._terms, batch=self._batch.pk)
            for one in self._waiting:
                store_addition(self._batch, self._terms.source, one)
        self._waiting = []

    def _finish(self, finish: Callable[[Dataset | None, HistoryReport], Any]) -> None:
        report, request, dataset = self._report, self._request, self._dataset
        report.changed = bool(report.counts["new_versions"] or report.counts["new_set_aside"])
        report.changed |= bool(dataset and source_key(self._source) in map(source_key, dataset.unfinished))
        credits = credit_fields(
            dataset, self._listing.credits, request.credit, request.licence, has_new_data=report.changed
        )
        report.changed |= any(getattr(dataset, name, None) != value for name, value in credits.items())
        with self._lease.hold():
            if dataset and self._lock and report.changed:
                actions.finish_history(dataset, self._source, credits)
                dataset.imports.create(job=self._lease.job, source=request.file, report=report.to_json())
            finish(dataset, report)
