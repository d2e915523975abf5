"""For each policy of a history, an import finds the versions that are new, and those to set aside."""

from bisect import bisect_left, insort
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from django.utils import timezone

from annotations.corpus.actions import PackedVersions, pack_versions, store_recorded
from annotations.corpus.models import Batch, Policy, Recording
from annotations.datasets import actions
from annotations.datasets.history_report import HistoryReport
from annotations.datasets.models import Reason, SetAside
from summarizers.corpora.histories.listing import Entry, ListedPolicy
from summarizers.documents.failed_pages import has_collapsed
from summarizers.documents.versions import EXCERPT_LENGTH, ReadVersion
from summarizers.errors import BadInput
from summarizers.types import Progress

VERSIONS_AT_ONCE = 500
# Of different versions. Reading one from its pack decompresses this much.
BYTES_AT_ONCE = 8_000_000
# Somewhere it is tomorrow already.
AHEAD = timedelta(days=1)


@dataclass(frozen=True)
class Terms:
    """`name` is the dataset's, and `source` a key. `batch` is the id of the import's, once it has stored anything.

    With `keep_all`, whatever can be read becomes a version.
    """

    name: str
    source: str
    keep_all: bool
    batch: int | None = None


class Read(NamedTuple):
    """`content` takes a digest, and `version` is `read_version`."""

    content: Callable[[str], bytes]
    version: Callable[[bytes, str, str], ReadVersion]


class Addition(NamedTuple):
    """An addition is what one transaction can store."""

    policy: ListedPolicy
    packed: PackedVersions
    aside: list[SetAside]


def store_addition(batch: Batch, source: str, addition: Addition) -> None:
    listed, packed, aside = addition
    if packed.versions:
        store_recorded(batch, listed, packed, source)
    actions.set_aside(batch.collection.dataset, aside, listed, but=[one.entry for one in packed.versions])


class PolicyImport:
    """Making an instance finds the entries that are `unstored`. `run` reads them."""

    def __init__(self, terms: Terms, listed: ListedPolicy, report: HistoryReport) -> None:
        self._terms, self._listed, self._report = terms, listed, report
        service = {"service__collection__name": terms.name, "service__key": listed.service_key}
        stored = Recording.objects.filter(version__policy__in=Policy.objects.filter(**service, key=listed.key))
        columns = ("version__created", "digest", "version__sha256", "source", "length", "wording")
        self._past = _Past(list(map(_Stored._make, stored.order_by("pk").values_list(*columns))))
        self.unstored = [entry for entry in listed.entries if not self._past.claim(entry)]
        self._aside: list[SetAside] = []
        # A page often goes back to what it was. These are the contents of the versions that wait to be stored.
        self._known: dict[tuple[str, str], ReadVersion] = {}

    def run(self, read: Read, keep: Callable[[Addition], None] | None, progress: Progress) -> int:
        """Return how many versions are new."""
        listed, past, entries = self._listed, self._past, self.unstored
        progress(0, f"Reading {listed.entries[0].service}")
        aside = SetAside.objects.filter(dataset__collection__name=self._terms.name, service_key=listed.service_key)
        listed_before = set(aside.filter(policy_key=listed.key).values_list("date", "digest"))
        waiting: list[tuple[Entry, ReadVersion]] = []
        different: dict[bytes, ReadVersion] = {}
        added = size = 0
        for number, entry in enumerate(entries):
            progress(number / len(entries), f"Reading {entry.service}: {entry.title}")
            version = self._judged(entry, read, listed_before)
            if version is None or past.claim_text(entry, version):
                continue
            if len(waiting) >= VERSIONS_AT_ONCE or size >= BYTES_AT_ONCE:
                self._keep(keep, waiting)
                waiting, different, size, self._known = [], {}, 0, {}
            past.add(entry, version)
            added, size = added + 1, size + len(version.encoded) * (version.encoded not in different)
            version = self._known[entry.digest, entry.media_type] = different.setdefault(version.encoded, version)
            waiting.append((entry, version))
        self._keep(keep, waiting)
        counts = self._report.counts
        counts.update(versions=added + len(past.claimed), new_versions=added, layout_only=past.new_layouts())
        counts["absent"] -= sum(one.source == self._terms.source for one in past.claimed)
        counts["outdated"] += past.ends_before(listed.entries[-1].date)
        return added

    def _judged(self, entry: Entry, read: Read, listed_before: set[tuple[datetime, str]]) -> ReadVersion | None:
        """Return the entry as a version, or else set it aside."""
        reason: str = Reason.REMOVED
        excerpt = ""
        if entry.date > timezone.now() + AHEAD:
            reason = Reason.FUTURE
        elif entry.digest:
            known = self._known.get((entry.digest, entry.media_type))
            data = b"" if known else read.content(entry.digest)
            try:
                version = known or read.version(data, entry.place, entry.media_type)
            except BadInput as problem:
                reason, excerpt = Reason.UNREADABLE, str(problem).replace(entry.place, "It").partition(". ")[0]
            else:
                is_stub = has_collapsed(version.length, self._past.length_before(entry.date))
                reason, excerpt = version.failure or Reason.STUB * is_stub, version.excerpt
                if self._terms.keep_all or not reason:
                    return version
        row = SetAside(
            service_key=self._listed.service_key,
            policy_key=self._listed.key,
            service=entry.service,
            title=entry.title,
            date=entry.date,
            digest=entry.digest,
            source=entry.place,
            reason=reason,
            excerpt=excerpt[:EXCERPT_LENGTH],
        )
        is_new = (entry.date, entry.digest) not in listed_before
        self._report.count_set_aside(row, is_new=is_new)
        self._aside += [row] * is_new
        return None

    def _keep(self, keep: Callable[[Addition], None] | None, versions: list[tuple[Entry, ReadVersion]]) -> None:
        if keep and (versions or self._aside):
            keep(Addition(self._listed, pack_versions(versions), self._aside))
        self._aside = []


class _Stored(NamedTuple):
    date: datetime
    digest: str
    sha256: str
    source: str
    length: int
    wording: str


class _Past:
    """A policy's versions by date, as they will be once the new ones are stored."""

    def __init__(self, stored: list[_Stored]) -> None:
        self._unclaimed: dict[datetime, list[_Stored]] = {}
        for one in stored:
            self._unclaimed.setdefault(one.date, []).append(one)
        # For each its date, length and wording, and whether it is new.
        self._line = sorted(((one.date, one.length, one.wording, False) for one in stored), key=itemgetter(0))
        self.claimed: list[_Stored] = []

    def claim(self, entry: Entry) -> bool:
        """Say whether the entry is stored. A stored version answers for one entry only."""
        return self._claim(entry.date, lambda one: one.digest == entry.digest)

    def claim_text(self, entry: Entry, version: ReadVersion) -> bool:
        """A file that was saved again, in another encoding or format, is still the same version."""
        return self._claim(entry.date, lambda one: one.sha256 == version.sha256)

    def add(self, entry: Entry, version: ReadVersion) -> None:
        insort(self._line, (entry.date, version.length, version.wording, True), key=itemgetter(0))

    def length_before(self, date: datetime) -> int:
        at = bisect_left(self._line, date, key=itemgetter(0))
        return self._line[at - 1][1] if at else 0

    def new_layouts(self) -> int:
        return sum(is_new and one != "" and one == before[2] for before, (_, _, one, is_new) in pairwise(self._line))

    def ends_before(self, date: datetime) -> bool:
        return bool(self._line) and self._line[-1][0] < date

    def _claim(self, date: datetime, fits: Callable[[_Stored], bool]) -> bool:
        if found := next(filter(fits, self._unclaimed.get(date, ())), None):
            self._unclaimed[date].remove(found)
            self.claimed.append(found)
        return bool(found)
