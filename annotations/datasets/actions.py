import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import F

from annotations.accounts.models import User
from annotations.corpus.models import Batch, Collection
from annotations.datasets.models import ALIGNERS, JUDGED, Dataset, SetAside, Snapshot
from annotations.datasets.sources import source_key
from annotations.datasets.tasks import Download, FetchService, ImportFiles, LockTestSplit, TakeSnapshot
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from annotations.jobs.uploads import Source
from summarizers.corpora.downloads.catalogue import PUBLISHED
from summarizers.corpora.folds import draw_test_split
from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.listing import Entry, ListedPolicy
from summarizers.corpora.layouts import LAYOUTS
from summarizers.errors import BadInput, unknown
from summarizers.io.names import key_of

NAME_LENGTH = 100
SOURCE_LENGTH = 300


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if not re.search(r"\w", name) or len(name) > NAME_LENGTH or not name.isprintable():
        raise BadInput(f"{name!r} cannot name a dataset. Use up to {NAME_LENGTH} characters, with a letter or digit.")
    return name


def dataset_name(name: str) -> str:
    """Prefer the name of a dataset that differs only in letter case, spacing or punctuation."""
    name, taken = check_name(name), list(Collection.objects.order_by("id").values_list("name", flat=True))
    return name if name in taken else next((one for one in taken if key_of(one) == key_of(name)), name)


def note_change(dataset: Dataset) -> None:
    """Call this in the transaction of any change that a snapshot would show."""
    Dataset.objects.filter(pk=dataset.pk).update(revision=F("revision") + 1)
    dataset.refresh_from_db(fields=["revision"])


def submit_import(
    source: Source,
    name: str,
    *,
    layout: str = "",
    aligner: str = "",
    credit: str = "",
    licence: str = "",
    hints: Hints | None = None,
    dry_run: bool = False,
    same_as: str = "",
    reviewed: str | None = None,
    keep_all: bool = False,
    user: User | None = None,
    inline: bool = False,
) -> Job:
    """An empty `layout` is recognised from the files. An empty `aligner` or `credit` leaves the dataset's as it is.

    `same_as` names the source that it is, if that is not the file's name. `reviewed` is that of `Request`.
    With `keep_all`, a history's error pages and bot walls become versions too.
    """
    name = dataset_name(name)
    if len(same_as) > SOURCE_LENGTH or not same_as.isprintable():
        raise BadInput(f"{same_as[:60]!r} cannot name a source. Use up to {SOURCE_LENGTH} printable characters.")
    if aligner and aligner not in ALIGNERS:
        raise unknown("aligner", aligner, ALIGNERS)
    if layout and layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    task = ImportFiles(
        source, name, layout, aligner, credit, licence, hints or Hints(), dry_run, same_as.strip(), reviewed, keep_all
    )
    return enqueue(task, user=user, inline=inline)


def submit_previewed(preview: Job, same_as: str, *, user: User) -> Job:
    """Go on with an import as it was previewed. As another source, it is previewed anew."""
    shown = preview.result["preview"]
    reviewed = shown["state"] if same_as == shown["source"] else ""
    return enqueue(replace(preview.task, same_as=same_as, reviewed=reviewed), user=user)


def submit_download(
    what: str, name: str = "", *, reviewed: str | None = None, user: User | None = None, inline: bool = False
) -> Job:
    """The dataset is called after what is downloaded, unless it has a `name`."""
    if what not in PUBLISHED:
        raise unknown("download", what, PUBLISHED)
    return enqueue(Download(what, dataset_name(name or what), reviewed=reviewed), user=user, inline=inline)


def submit_service(service: str, name: str = "tosdr", *, user: User | None = None, inline: bool = False) -> Job:
    """Add or refresh one service from ToS;DR's API, by its id, slug, name or domain."""
    service = " ".join(service.split())
    if not service or len(service) > NAME_LENGTH or not service.isprintable():
        raise BadInput(f"{service[:NAME_LENGTH]!r} cannot name a service. Give its id, name or domain at tosdr.org.")
    return enqueue(FetchService(service, dataset_name(name or "tosdr")), user=user, inline=inline)


@transaction.atomic
def begin_history(lock: Batch, source: str) -> tuple[Dataset, Batch]:
    """Return the dataset, which says that it has only part of the source, and a batch whose rows show at once."""
    dataset, _ = Dataset.objects.get_or_create(
        collection=lock.collection, defaults={"aligner": next(iter(ALIGNERS)), "is_history": True}
    )
    dataset.unfinished = [*_other_sources(dataset, source), source]
    dataset.save(update_fields=["unfinished"])
    note_change(dataset)
    return dataset, Batch.objects.create(collection=lock.collection, job=lock.job, published=True)


@transaction.atomic
def set_aside(dataset: Dataset, rows: Sequence[SetAside], policy: ListedPolicy, *, but: Sequence[Entry]) -> None:
    """Add the rows. Those that an earlier import made of the entries `but` go, since they are versions now."""
    own = dataset.set_aside.filter(service_key=policy.service_key, policy_key=policy.key)
    kept = {(entry.date, entry.digest) for entry in but}
    if stale := [pk for pk, *record in own.values_list("pk", "date", "digest") if tuple(record) in kept]:
        own.filter(pk__in=stale).delete()
    for row in rows:
        row.dataset = dataset
    SetAside.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def finish_history(dataset: Dataset, source: str, credits: dict[str, Any]) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(unfinished=_other_sources(dataset, source), **credits)
    dataset.refresh_from_db()
    note_change(dataset)


def _other_sources(dataset: Dataset, source: str) -> list[str]:
    return [name for name in dataset.unfinished if source_key(name) != source_key(source)]


def submit_snapshot(dataset: Dataset, *, user: User | None = None, inline: bool = False) -> Job:
    return enqueue(TakeSnapshot(dataset), user=user, inline=inline)


def submit_lock(dataset: Dataset, share: float, *, user: User | None = None, inline: bool = False) -> Job:
    if not 0.05 <= share <= 0.5:
        raise BadInput(f"A test split takes a share of the services from 0.05 to 0.5, not {share:g}.")
    return enqueue(LockTestSplit(dataset, share), user=user, inline=inline)


@transaction.atomic
def lock_test_split(snapshot: Snapshot, share: float) -> list[str]:
    """Set aside whole groups of labelled services, for good, and return their keys."""
    dataset = Dataset.objects.select_for_update().get(pk=snapshot.dataset_id)
    if dataset.locked:
        raise BadInput(f"{dataset} has a locked test split already, and it cannot be changed.")
    dataset.locked = draw_test_split(
        dict(snapshot.contracts.filter(JUDGED).values_list("service__key", "group")), share
    )
    dataset.save(update_fields=["locked"])
    note_change(dataset)
    return dataset.locked


def count_test_run(dataset: Dataset) -> int:
    Dataset.objects.filter(pk=dataset.pk).update(test_runs=F("test_runs") + 1)
    return Dataset.objects.get(pk=dataset.pk).test_runs
