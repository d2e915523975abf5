import re

from annotations.accounts.models import User
from annotations.datasets.models import ALIGNERS, Dataset
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from annotations.jobs.uploads import Source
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
    dry_run: bool = False,
    user: User | None = None,
    inline: bool = False,
) -> Job:
    """An empty `layout` is recognised from the files. An empty `aligner` or `credit` leaves the dataset's as it is."""
    name = check_name(name)
    if aligner and aligner not in ALIGNERS:
        raise unknown("aligner", aligner, ALIGNERS)
    arguments = {
        "source": source,
        "name": name,
        "layout": layout,
        "aligner": aligner,
        "credit": credit,
        "dry_run": dry_run,
    }
    return enqueue("import", f"{'Check' if dry_run else 'Import'} {name}", arguments, user=user, inline=inline)


def submit_snapshot(dataset: Dataset, *, user: User | None = None, inline: bool = False) -> Job:
    return enqueue("snapshot", f"Snapshot {dataset}", {"dataset": dataset.pk}, user=user, inline=inline)
