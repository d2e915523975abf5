"""Running a job in the command's own process, with a progress bar on standard error."""

import threading

import click
from django.db import DatabaseError, connection
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from annotations.jobs.actions import cancel
from annotations.jobs.models import Job, Status
from annotations.jobs.queries import standing
from privsum_platform.startup import interrupt_on_every_stop_signal
from summarizers.errors import BadInput
from workers.runner import run_here

LOGGED_EVERY_SECONDS = 30


def run_with_progress(job: Job) -> Job:
    """The job, having succeeded. Ctrl-C cancels it."""
    done = threading.Event()
    watcher = threading.Thread(target=_show_progress, args=(job.pk, done), daemon=True)
    watcher.start()
    interrupt_on_every_stop_signal()
    try:
        run_here(job)
    except KeyboardInterrupt:
        cancel(job)
        raise
    finally:
        done.set()
        watcher.join()
    if job.status != Status.SUCCEEDED:
        raise BadInput(job.error or "The job was cancelled.")
    return job


def _show_progress(job_id: int, done: threading.Event) -> None:
    console = Console(stderr=True, markup=False, highlight=False)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        while not done.wait(0.3 if console.is_terminal else LOGGED_EVERY_SECONDS):
            try:
                share, step = standing(Job.objects.get(pk=job_id))
            except (DatabaseError, Job.DoesNotExist):
                continue
            bar.update(task, completed=share, description=step)
            if not console.is_terminal:
                console.print(f"{share:4.0%} {step}", soft_wrap=True)
    connection.close()


def run_with_snapshot(job: Job) -> Job:
    """Run a job that changes a dataset and the snapshot that follows it, and print what each has to say."""
    click.echo("\n".join(run_with_progress(job).result["notes"]))
    if follower := job.result["snapshot_job"]:
        click.echo("\n".join(run_with_progress(Job.objects.get(pk=follower)).result["notes"]))
    return job
