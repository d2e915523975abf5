from collections.abc import Sequence

import click

from annotations.corpus.models import Service
from annotations.datasets.actions import dataset_name
from annotations.datasets.models import Dataset
from annotations.jobs.models import Job
from annotations.trends.actions import submit_scoring
from annotations.trends.population import check_is_whole
from privsum_platform.running import run_to_end
from privsum_platform.startup import interrupt_on_every_stop_signal


def run_with_progress(job: Job) -> Job:
    """Ctrl-C, `kill` or a closed terminal cancels the job."""
    interrupt_on_every_stop_signal()
    return run_to_end(job)


def run_with_snapshot(job: Job) -> Job:
    """Run a job that changes a dataset and the snapshot that follows it, and print what each has to say."""
    click.echo("\n".join(run_with_progress(job).result["notes"]))
    if follower := job.result["snapshot_job"]:
        click.echo("\n".join(run_with_progress(Job.objects.get(pk=follower)).result["notes"]))
    return job


def score_policies(dataset: Dataset | None, services: Sequence[Service] = ()) -> None:
    """Score the versions that are new. What is done stays done, if this is stopped."""
    if dataset:
        check_is_whole(dataset)
    if job := submit_scoring(dataset, services, user=None, inline=True):
        run_with_progress(job)


def score_history(name: str) -> None:
    """An import that a command ran leaves this to the command."""
    dataset = Dataset.objects.filter(collection__name=dataset_name(name), is_history=True).first()
    if dataset and not dataset.unfinished:
        score_policies(dataset)
