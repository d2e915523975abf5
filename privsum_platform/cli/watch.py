"""`privsum watch`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from privsum_platform.startup import open_site
from summarizers.errors import BadInput

if TYPE_CHECKING:
    from annotations.watching.models import Watch

ID = click.IntRange(1, 2**31 - 1)
WATCH = click.argument("number", type=ID, metavar="ID")
TIME = "%Y-%m-%d %H:%M"


@click.group()
def watch() -> None:
    """Have a policy or an archive fetched on a schedule. The site's workers make the checks."""


@watch.command()
@click.argument("address")
@click.option("--dataset", default="", metavar="NAME", help="For an archive, the dataset to make or add to.")
@click.option("--policy", type=ID, metavar="ID", help="The stored policy that gets the versions.")
@click.option("--hours", default=24, show_default=True, help="The time between checks.")
def add(address: str, dataset: str, policy: int | None, hours: int) -> None:
    """Watch a policy's web address, or an archive's web address or path."""
    open_site()
    from annotations.corpus.queries import listed_policies
    from annotations.watching import actions

    stored = listed_policies().filter(pk=policy).first() if policy else None
    if policy and not stored:
        raise BadInput(f"There is no policy {policy}. The API lists their ids, under policies/.")
    if "://" in address or not (address.startswith(("/", ".")) or Path(address[:200]).exists()):
        added = actions.watch_address(address, dataset=dataset, policy=stored, hours=hours)
    elif dataset and not policy:
        added = actions.watch_path(Path(address), dataset, hours=hours)
    else:
        raise BadInput("A path is watched as an archive. Give it a --dataset, and no --policy.")
    click.echo(f"Watch {added.pk}: {added}")


@watch.command("list")
def list_() -> None:
    """List each watch's id, next check, last outcome and address."""
    open_site()
    from annotations.watching.queries import listed_watches

    for one in listed_watches().order_by("pk"):
        upcoming = "paused" if one.paused else format(vars(one)["next_check"], TIME)
        click.echo(f"{one.pk}\t{upcoming}\t{one.last_check.outcome if one.last_check else '-'}\t{one}")


@watch.command()
@click.argument("numbers", nargs=-1, type=ID, metavar="[ID]...")
@click.option("--due", is_flag=True, help="Every watch that is due. Use it from cron, if no worker runs.")
def check(numbers: Sequence[int], due: bool) -> None:
    """Check now, in this process. The exit status is 1 if a check or its import failed."""
    if due == bool(numbers):
        raise BadInput("Give either the ids of watches or --due.")
    open_site()
    from annotations.jobs.sweeping import fail_dead_commands
    from annotations.watching.scheduling import due_watches

    fail_dead_commands()
    failures = 0
    for one in list(due_watches()) if due else list(map(_numbered, numbers)):
        try:
            if not due or due_watches().filter(pk=one.pk).exists():
                _check(one)
        except BadInput as problem:
            click.echo(f"Error: {one}: {problem}", err=True)
            failures += 1
    if failures:
        raise click.exceptions.Exit(1)


@watch.command()
@WATCH
def log(number: int) -> None:
    """List a watch's checks, the oldest first."""
    for one in _numbered(number).checks.order_by("pk").iterator():
        click.echo(f"{one.started:{TIME}}\t{one.outcome}\t{one.detail}")


@watch.command()
@WATCH
@click.option("--pause/--resume", "paused", default=None)
@click.option("--hours", type=int, help="The time between checks.")
def change(number: int, paused: bool | None, hours: int | None) -> None:
    """Pause or resume a watch, or change how often it is checked."""
    found = _numbered(number)
    from annotations.watching import actions

    found = actions.change(found, paused=paused, hours=hours)
    click.echo(f"{found} is {'paused' if found.paused else f'checked every {found.hours} h'}.")


@watch.command()
@WATCH
def stop(number: int) -> None:
    """Delete a watch and its log. The versions that it brought stay."""
    found = _numbered(number)
    from annotations.watching import actions

    actions.stop(found)
    click.echo(f"{found} is no longer watched.")


def _numbered(number: int) -> "Watch":
    open_site()
    from annotations.watching.queries import watch_numbered

    return watch_numbered(number)


def _check(one: "Watch") -> None:
    from annotations.watching.actions import start_check
    from privsum_platform.cli.jobs import run_with_progress, run_with_snapshot, score_history

    before = one.checks.order_by("pk").values_list("job", flat=True).last()
    job = start_check(one, inline=True)
    if job.pk == before or not job.inline:
        click.echo(f"{one}: A check is under way already.")
        return
    ended = one.checks.get(job=run_with_progress(job))
    if ended.is_failure:
        raise BadInput(str(ended))
    click.echo(f"{one}: {ended}")
    if ended.import_job:
        run_with_snapshot(ended.import_job)
        score_history(one.dataset)
