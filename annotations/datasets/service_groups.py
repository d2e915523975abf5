"""An import takes its services a small group at a time, and any worker can take a group."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NamedTuple, Self

from annotations.corpus.models import Batch
from annotations.datasets.models import Dataset
from annotations.datasets.released_labels import LabelOverlay
from annotations.datasets.report import ImportReport
from annotations.datasets.service_import import Pending, Run, ServiceImport
from annotations.jobs.parcels import Parcel
from annotations.jobs.sharing import Write
from annotations.labels.queries import cases_in
from summarizers.corpora.corpus import Service
from summarizers.corpora.shelved import service_from, service_json
from summarizers.errors import BadInput
from summarizers.io.sources import SourceFile
from summarizers.types import Document, Progress, Scheme

# A group is a second or two of work, and another worker stores it in one transaction.
GROUP_BYTES = 500_000
# A service costs about as much as reading this many bytes, whatever it holds.
SERVICE_BYTES = 10_000


@dataclass(frozen=True)
class Terms:
    """The terms are the same for every group of an import. Without a `batch`, nothing is written.

    `dataset` and `batch` are ids. The other fields are those of `Run` and of the corpus.
    """

    dataset: int | None
    batch: int | None
    source: str
    file: str
    aligner: str
    realigns: bool
    scheme: Scheme | None
    presplit: bool
    crawled: bool
    has_labels: bool

    @classmethod
    def from_json(cls, stated: dict[str, Any]) -> Self:
        scheme = stated["scheme"] and Scheme(**stated["scheme"] | {"categories": tuple(stated["scheme"]["categories"])})
        return replace(cls(**stated), scheme=scheme)


class Group(NamedTuple):
    """`first` counts the services before it. The source has only those of its own that are `named`."""

    services: list[Service]
    named: list[str]
    first: int = 0
    size: int = 0


def grouped(services: Iterable[Service], lacking: Iterable[str]) -> Iterator[Group]:
    """`lacking` are the keys of stored services that the import affects, and that its source does not have."""
    group = Group([], [])
    for service, is_named in chain(((one, True) for one in services), ((Service(key, ""), False) for key in lacking)):
        group.services.append(service)
        group.named.extend([service.key] * is_named)
        group = group._replace(size=group.size + SERVICE_BYTES + sum(one.size for one in service.documents.values()))
        if group.size >= GROUP_BYTES:
            yield group
            group = Group([], [], group.first + len(group.services))
    if group.services:
        yield group


class GroupImport:
    def __init__(self, terms: Terms, read: Callable[[SourceFile], Document]) -> None:
        self._terms, self._read = terms, read
        self._dataset = dataset = Dataset.objects.get(pk=terms.dataset) if terms.dataset else None
        self._batch = Batch.objects.get(pk=terms.batch) if terms.batch else None
        self._overlay = overlay = LabelOverlay(dataset) if dataset else None
        self._cases = overlay.cases | cases_in(dataset.collection) if dataset and overlay else {}

    def run(self, group: Group, write: Write, progress: Progress) -> dict[str, Any]:
        """Return JSON: the group's `report`, what is `pending`, and the names of the documents that were `skipped`."""
        terms, report, pending, skipped = self._terms, ImportReport(), Pending(), list[str]()
        run = Run(
            report=report,
            overlay=self._overlay,
            cases=self._cases,
            named=group.named,
            read=partial(self._document, report, skipped),
            pending=pending,
            **{name: getattr(terms, name) for name in ("scheme", "presplit", "crawled", "source", "file")},
            aligner=terms.aligner,
            realigns=terms.realigns,
        )
        keys = [service.key for service in group.services]
        found = self._dataset.collection.services.published().filter(key__in=keys) if self._dataset else ()
        stored = {service.key: service for service in found}
        for number, service in enumerate(group.services):
            progress(number / len(keys), f"Reading {service.key}")
            change = ServiceImport(run, service, stored.get(service.key))
            if self._batch and change.has_writes:
                write(partial(change.store, self._batch))
        return {"report": report.part(), "pending": vars(pending), "skipped": skipped}

    def parcel(self, group: Group) -> Parcel:
        files: dict[str, SourceFile] = {}

        def enclose(file: SourceFile) -> list[Any]:
            files[number := str(len(files))] = file
            return [number, str(file.path), file.name, file.size]

        services = [service_json(service, enclose) for service in group.services]
        about = {"terms": asdict(self._terms), "services": services, "named": group.named}
        return Parcel(about, files, lambda number: files[number].read())

    def _document(self, report: ImportReport, skipped: list[str], file: SourceFile) -> Document | None:
        try:
            return self._read(file)
        except BadInput as problem:
            if self._terms.crawled:
                skipped.append(file.path.name)
            elif self._terms.has_labels:  # Skipping it would quietly lose the labels on it.
                raise
            else:
                report.problems.append(str(problem))
            return None


def import_parcel(read: Callable[[SourceFile], Document], progress: Progress, parcel: Parcel, write: Write) -> Any:
    def enclosed(stated: list[Any]) -> SourceFile:
        number, path, name, size = stated
        return SourceFile(PurePosixPath(path), name, size, partial(parcel.read, number))

    group = Group([service_from(one, enclosed) for one in parcel.about["services"]], parcel.about["named"])
    return GroupImport(Terms.from_json(parcel.about["terms"]), read).run(group, write, progress)
