from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotations.accounts.models import User
from annotations.jobs.broker import announce
from annotations.jobs.models import Job, LogLine, Status
from annotations.jobs.shares import Share, withdraw
from annotations.jobs.tasks import Task
from summarizers.errors import BadInput
from summarizers.extras import require_neural


def enqueue(task: Task, *, user: User | None = None, inline: bool = False, parent: Job | None = None) -> Job:
    if (queue := task.queue) == "gpu":
        check_neural_can_run(inline=inline)
    about = {"kind": task.kind, "title": str(task), "arguments": task.to_json()}
    job = Job.objects.create(**about, queue=queue, created_by=user, inline=inline, parent=parent)
    if not inline:
        transaction.on_commit(partial(announce, job.pk, queue))
    return job


def check_neural_can_run(*, inline: bool) -> None:
    """Workers on other machines have their own packages, and say for themselves what they lack."""
    if inline or not settings.PRIVSUM_REMOTE_WORKERS:
        require_neural()


def requeue(jobs: QuerySet[Job], **changes: Any) -> list[int]:
    """Queue those of the jobs that still match their query, and return their ids."""
    queued = []
    for pk, queue, inline in list(jobs.values_list("pk", "queue", "inline")):
        fresh = {"status": Status.QUEUED, "lease": None, "announced": timezone.now(), "finished": None}
        if jobs.filter(pk=pk).update(**fresh, **changes):
            queued.append(pk)
            if not changes.get("inline", inline):
                transaction.on_commit(partial(announce, pk, queue))
    return queued


def wake_parents(parents: QuerySet[Job]) -> None:
    """A parent runs again once the last of its children has ended."""
    busy = Job.objects.unfinished().filter(parent__isnull=False).values("parent")
    requeue(parents.filter(status=Status.WAITING).exclude(pk__in=busy), attempts=0)


@transaction.atomic
def cancel(job: Job) -> None:
    """Ending the lease is enough: whoever runs the job can write no more, and stops at its next step."""
    family = Job.objects.filter(Q(pk=job.pk) | Q(parent=job)).unfinished()
    if family.update(status=Status.CANCELLED, lease=None, finished=timezone.now()):
        LogLine.objects.create(job=job, text="Cancelled.")
        wake_parents(Job.objects.filter(children=job))


@transaction.atomic
def retry(job: Job) -> None:
    """Run the job again on a worker. Children that succeeded keep their results."""
    fresh = {"attempts": 0, "error": "", "progress": 0, "step": "", "inline": False, "started": None}
    stopped = Job.objects.filter(status__in=[Status.FAILED, Status.CANCELLED])
    if not requeue(stopped.filter(pk=job.pk, parent=None), **fresh):
        raise BadInput(
            "Only a failed or cancelled job can be retried, and a part only through the job that it belongs to."
        )
    withdraw(job.children.of(Share))
    requeue(stopped.filter(parent=job), **fresh)
    LogLine.objects.create(job=job, text="Queued again.")
