"""A history is imported a small group of policies at a time, and any worker can take a group."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from annotations.corpus.models import Batch, Policy
from annotations.datasets.history_report import HistoryReport
from annotations.datasets.policy_import import Addition, PolicyImport, Read, Terms, store_addition
from annotations.jobs.parcels import Parcel
from annotations.jobs.sharing import Write
from summarizers.corpora.histories.listing import Entry, ListedPolicy
from summarizers.types import Progress, stage

GROUP_ENTRIES = 150
# A policy's first version is read whole, and costs about as much as this many later ones.
POLICY_ENTRIES = 15


class Group(NamedTuple):
    """`first` counts the entries before it."""

    policies: list[ListedPolicy]
    first: int = 0

    @property
    def entries(self) -> int:
        return sum(len(policy.entries) for policy in self.policies)

    @property
    def size(self) -> int:
        return self.entries + POLICY_ENTRIES * len(self.policies)


def grouped(policies: Iterable[ListedPolicy], first: int) -> Iterator[Group]:
    group = Group([], first)
    for policy in policies:
        group.policies.append(policy)
        if group.size >= GROUP_ENTRIES:
            yield group
            group = Group([], group.first + group.entries)
    if group.policies:
        yield group


def import_group(
    terms: Terms, group: Group, read: Read, keep: Callable[[Addition], None] | None, progress: Progress
) -> dict[str, Any]:
    """Return JSON: the `report`, and for each policy with a version its service's key and whether that is new.

    Without `keep`, it only reports.
    """
    report, services, done, total = HistoryReport(), [], 0, group.entries
    for listed in group.policies:
        own = stage(progress, done / total, (done := done + len(listed.entries)) / total)
        # Another worker may already have stored others of this service.
        earlier = Policy.objects.filter(service__collection__name=terms.name, service__key=listed.service_key)
        keys = list((earlier.exclude(batch=terms.batch) if terms.batch else earlier).values_list("key", flat=True))
        had, added = listed.key in keys, PolicyImport(terms, listed, report).run(read, keep, own)
        if had or added:
            report.count_policy(f"{listed.service_key}/{listed.key}", had=had, added=added)
            services.append((listed.service_key, not keys))
    return {"report": report.part(), "services": services}


def parcel_of(terms: Terms, group: Group, content: Callable[[str], bytes]) -> Parcel:
    """It holds the contents of only those entries that are not stored."""
    imports = [PolicyImport(terms, listed, HistoryReport()) for listed in group.policies]
    digests = dict.fromkeys(entry.digest for one in imports for entry in one.unstored if entry.digest)
    policies = [
        (service_key, key, [(entry.date.isoformat(), *entry[1:]) for entry in entries])
        for service_key, key, entries in group.policies
    ]
    return Parcel({"terms": asdict(terms), "policies": policies}, digests, content)


def import_parcel(read: Callable[[bytes, str, str], Any], progress: Progress, parcel: Parcel, write: Write) -> Any:
    terms = Terms(**parcel.about["terms"])
    policies = [
        ListedPolicy(service_key, key, [Entry(datetime.fromisoformat(date), *rest) for date, *rest in entries])
        for service_key, key, entries in parcel.about["policies"]
    ]
    batch = Batch.objects.get(pk=terms.batch) if terms.batch else None
    keep = (lambda addition: write(partial(store_addition, batch, terms.source, addition))) if batch else None
    return import_group(terms, Group(policies), Read(parcel.read, read), keep, progress)
