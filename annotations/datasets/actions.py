import re
from dataclasses import asdict

from django.db import transaction
from django.db.models import F

from annotations.accounts.models import User
from annotations.datasets.models import ALIGNERS, JUDGED, Dataset, Snapshot
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from annotations.jobs.uploads import Source
from summarizers.corpora.folds import draw_test_split
from summarizers.corpora.hints import Hints
from summarizers.corpora.layouts import LAYOUTS
from summarizers.downloads.catalogue import PUBLISHED
from summarizers.errors import BadInput, unknown

NAME_LENGTH = 100


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if not re.search(r"\w", name) or len(name) > NAME_LENGTH or not name.isprintable():
        raise BadInput(f"{name!r} cannot name a dataset. Use up to {NAME_LENGTH} characters, with a letter or digit.")
    return name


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
    user: User | None = None,
    inline: bool = False,
) -> Job:
    """An empty `layout` is recognised from the files. An empty `aligner` or `credit` leaves the dataset's as it is."""
    name = check_name(name)
    if aligner and aligner not in ALIGNERS:
        raise unknown("aligner", aligner, ALIGNERS)
    if layout and layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    arguments = {
        "source": source,
        "name": name,
        "layout": layout,
        "aligner": aligner,
        "credit": credit,
        "licence": licence,
        "hints": asdict(hints or Hints()),
        "dry_run": dry_run,
    }
    return enqueue("import", f"{'Check' if dry_run else 'Import'} {name}", arguments, user=user, inline=inline)


def submit_download(what: str, name: str = "", *, user: User | None = None, inline: bool = False) -> Job:
    """The dataset is called after what is downloaded, unless it has a `name`."""
    if what not in PUBLISHED:
        raise unknown("download", what, PUBLISHED)
    arguments = {"what": what, "name": check_name(name or what)}
    return enqueue("download", f"Download {PUBLISHED[what].title}", arguments, user=user, inline=inline)


def submit_service(service: str, name: str = "tosdr", *, user: User | None = None, inline: bool = False) -> Job:
    """Add or refresh one service from ToS;DR's API, by its id, slug, name or domain."""
    service = " ".join(service.split())
    if not service or len(service) > NAME_LENGTH or not service.isprintable():
        raise BadInput(f"{service[:NAME_LENGTH]!r} cannot name a service. Give its id, name or domain at tosdr.org.")
    arguments = {"service": service, "name": check_name(name or "tosdr")}
    return enqueue("tosdr-service", f"Fetch {service} from ToS;DR", arguments, user=user, inline=inline)


def submit_snapshot(dataset: Dataset, *, user: User | None = None, inline: bool = False) -> Job:
    return enqueue("snapshot", f"Snapshot {dataset}", {"dataset": dataset.pk}, user=user, inline=inline)


def submit_lock(dataset: Dataset, share: float, *, user: User | None = None, inline: bool = False) -> Job:
    if not 0.05 <= share <= 0.5:
        raise BadInput(f"A test split takes a share of the services from 0.05 to 0.5, not {share:g}.")
    return enqueue(
        "lock", f"Lock a test split of {dataset}", {"dataset": dataset.pk, "share": share}, user=user, inline=inline
    )


@transaction.atomic
def lock_test_split(snapshot: Snapshot, share: float) -> list[str]:
    """Set aside whole groups of labelled services, for good. Returns their keys."""
    dataset = Dataset.objects.select_for_update().get(pk=snapshot.dataset_id)
    if dataset.locked:
        raise BadInput(f"{dataset} has a locked test split already, and it cannot be changed.")
    dataset.locked = draw_test_split(
        dict(snapshot.contracts.filter(JUDGED).values_list("service__key", "group")), share
    )
    dataset.save(update_fields=["locked"])
    return dataset.locked


def count_test_run(dataset: Dataset) -> int:
    Dataset.objects.filter(pk=dataset.pk).update(test_runs=F("test_runs") + 1)
    return Dataset.objects.get(pk=dataset.pk).test_runs
