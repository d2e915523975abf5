"""A history only adds to its dataset. Each transaction stores some versions of one policy, so it can stop anywhere."""

from bisect import bisect_left, insort
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import pairwise
from operator import itemgetter
from typing import Any

from django.utils import timezone

from annotations.corpus import batches
from annotations.corpus.actions import store_recorded, to_pack
from annotations.corpus.models import Batch, Policy, Recording
from annotations.datasets import actions
from annotations.datasets.credits import credit_fields
from annotations.datasets.history_report import HistoryReport
from annotations.datasets.importing import Request
from annotations.datasets.models import Dataset, Reason, SetAside
from annotations.datasets.sources import source_key
from annotations.jobs.leases import Lease
from summarizers.corpora.histories.listing import Entry, ListedPolicy, Listing
from summarizers.documents.failed_pages import has_collapsed
from summarizers.documents.packs import pack
from summarizers.documents.versions import EXCERPT_LENGTH, ReadVersion
from summarizers.errors import BadInput

VERSIONS_AT_ONCE = 500
# Of different versions. Reading one from its pack decompresses up to this much.
BYTES_AT_ONCE = 8_000_000
# Somewhere it is tomorrow already.
AHEAD = timedelta(days=1)


class HistoryImporter:
    """It is used as an `Importer` is. With `keep_all`, whatever can be read becomes a version."""

    def __init__(
        self,
        listing: Listing,
        request: Request,
        lease: Lease,
        read: Callable[[bytes, str, str], ReadVersion],
        *,
        keep_all: bool = False,
    ) -> None:
        self._listing, self._request, self._lease, self._read, self._keep_all = listing, request, lease, read, keep_all
        self._source, self._report = request.source or request.file, HistoryReport(notes=listing.notes)
        self._dataset: Dataset | None = None
        # `_lock` is set only if the import is to write.
        self._lock: Batch | None = None
        self._batch: Batch | None = None
        self._aside: list[SetAside] = []
        self._done = 0
        self.name, self.state, self.awaits_review = actions.dataset_name(request.name), "", False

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

    def _import_policies(self) -> None:
        report, service_key = self._report, None
        own = Recording.objects.filter(version__policy__service__collection__name=self.name)
        report.counts["absent"] = own.filter(source=source_key(self._source)).count()
        for listed in self._listing.policies():
            if listed.service_key != service_key:
                service_key, is_counted = listed.service_key, False
                stored = Policy.objects.filter(service__collection__name=self.name, service__key=service_key)
                policies = dict(stored.values_list("key", "pk"))
            had, added = listed.key in policies, self._import_policy(listed, policies.get(listed.key))
            if had or added:
                report.count_policy(f"{service_key}/{listed.key}", had=had, added=added)
                report.counts["services"] += not is_counted
                report.changes["services", "added"] += not (is_counted or policies)
                is_counted = True
        if not (self._dataset or report.counts["versions"]):
            raise BadInput(f"{self._request.file} has no version that can be used. {' '.join(report.aside_lines())}")

    def _import_policy(self, listed: ListedPolicy, policy: int | None) -> int:
        """Return how many versions are new."""
        stored = Recording.objects.filter(version__policy=policy).select_related("version").order_by("pk")
        past = _Past(list(stored.defer("version__text", "version__headings")) if policy else [])
        entries = [entry for entry in listed.entries if not past.claim(entry)]
        self._done += len(listed.entries) - len(entries)
        self._lease.progress(self._done / self._listing.size, f"Reading {listed.entries[0].service}")
        aside = SetAside.objects.filter(dataset=self._dataset, service_key=listed.service_key, policy_key=listed.key)
        listed_before = set(aside.values_list("date", "digest"))
        waiting: list[tuple[Entry, ReadVersion]] = []
        different: dict[ReadVersion, ReadVersion] = {}
        added = size = 0
        for entry in entries:
            self._done += 1
            self._lease.progress(self._done / self._listing.size, f"Reading {entry.service}: {entry.title}")
            version = self._judged(listed, entry, past, is_listed=(entry.date, entry.digest) in listed_before)
            if version is None or past.claim_text(entry, version):
                continue
            past.add(entry, version)
            added, size = added + 1, size + len(version.encoded) * (version not in different)
            waiting.append((entry, different.setdefault(version, version)))
            if len(waiting) >= VERSIONS_AT_ONCE or size >= BYTES_AT_ONCE:
                self._store(listed, waiting)
                waiting, different, size = [], {}, 0
        self._store(listed, waiting)
        counts = self._report.counts
        counts.update(versions=added + len(past.claimed), new_versions=added, layout_only=past.new_layouts())
        counts["absent"] -= sum(one.source == source_key(self._source) for one in past.claimed)
        counts["outdated"] += past.ends_before(listed.entries[-1].date)
        return added

    def _judged(self, listed: ListedPolicy, entry: Entry, past: "_Past", *, is_listed: bool) -> ReadVersion | None:
        """Return the entry as a version, or else set it aside."""
        reason: str = Reason.REMOVED
        excerpt = ""
        if entry.date > timezone.now() + AHEAD:
            reason = Reason.FUTURE
        elif entry.digest:
            data = self._listing.read(entry.digest)
            try:
                version = self._read(data, entry.place, entry.media_type)
            except BadInput as problem:
                reason, excerpt = Reason.UNREADABLE, str(problem).replace(entry.place, "It").partition(". ")[0]
            else:
                is_stub = has_collapsed(version.length, past.length_before(entry.date))
                reason, excerpt = version.failure or Reason.STUB * is_stub, version.excerpt
                if self._keep_all or not reason:
                    return version
        row = SetAside(
            service_key=listed.service_key,
            policy_key=listed.key,
            service=entry.service,
            title=entry.title,
            date=entry.date,
            digest=entry.digest,
            source=entry.place,
            reason=reason,
            excerpt=excerpt[:EXCERPT_LENGTH],
        )
        self._report.count_set_aside(row, is_new=not is_listed)
        self._aside += [row] * bool(self._lock and not is_listed)
        return None

    def _store(self, listed: ListedPolicy, versions: list[tuple[Entry, ReadVersion]]) -> None:
        """A dataset is made only once it has a version, and what was set aside waits for that."""
        if not (self._lock and (versions or (self._aside and self._dataset))):
            return
        packed = pack([read.encoded for is_packed, read in to_pack(versions) if is_packed])
        with self._lease.hold():
            if not (self._batch and self._dataset):
                self._dataset, self._batch = actions.begin_history(self._lock, self._source)
            if versions:
                store_recorded(self._batch, listed, versions, packed, source_key(self._source))
            actions.set_aside(self._dataset, self._aside, listed, but=[entry for entry, _ in versions])
        self._aside = []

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


class _Past:
    """A policy's versions by date, as they will be once the new ones are stored."""

    def __init__(self, stored: list[Recording]) -> None:
        self._unclaimed: dict[datetime, list[Recording]] = {}
        for one in stored:
            self._unclaimed.setdefault(one.version.created, []).append(one)
        # For each its date, length and wording, and whether it is new.
        self._line = sorted(
            ((one.version.created, one.length, one.wording, False) for one in stored), key=itemgetter(0)
        )
        self.claimed: list[Recording] = []

    def claim(self, entry: Entry) -> bool:
        """Say whether the entry is stored. A stored version answers for one entry only."""
        return self._claim(entry.date, lambda one: one.digest == entry.digest)

    def claim_text(self, entry: Entry, version: ReadVersion) -> bool:
        """A file that was saved again, in another encoding or format, is still the same version."""
        return self._claim(entry.date, lambda one: one.version.sha256 == version.sha256)

    def add(self, entry: Entry, version: ReadVersion) -> None:
        insort(self._line, (entry.date, version.length, version.wording, True), key=itemgetter(0))

    def length_before(self, date: datetime) -> int:
        at = bisect_left(self._line, date, key=itemgetter(0))
        return self._line[at - 1][1] if at else 0

    def new_layouts(self) -> int:
        return sum(is_new and one != "" and one == before[2] for before, (_, _, one, is_new) in pairwise(self._line))

    def ends_before(self, date: datetime) -> bool:
        return bool(self._line) and self._line[-1][0] < date

    def _claim(self, date: datetime, fits: Callable[[Recording], bool]) -> bool:
        if found := next(filter(fits, self._unclaimed.get(date, ())), None):
            self._unclaimed[date].remove(found)
            self.claimed.append(found)
        return bool(found)
