from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotations.jobs.models import WORKER_SILENCE, Job, Status, Worker
from annotations.jobs.shares import Share


class Standing(NamedTuple):
    share: float
    step: str


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=timezone.now() - WORKER_SILENCE)


def served_queues() -> set[str]:
    return {queue for queues in live_workers().values_list("queues", flat=True) for queue in queues}


def unserved_queues(job: Job | None = None) -> list[str]:
    """Return the queues that the job, or else the site, is waiting on in vain."""
    needed = {"quick", "cpu"}
    if job:
        waiting = (Job.objects.filter(pk=job.pk) | job.children.all()).unfinished().filter(inline=False)
        needed = set(waiting.values_list("queue", flat=True))
    return sorted(needed - served_queues())


def standing(job: Job) -> Standing:
    """A parent job has come as far as its children. One that hands out shares says so for itself."""
    children = job.children.exclude(pk__in=job.children.of(Share))
    parts = list(children.order_by("id").values_list("status", "progress", "title", "step"))
    if not parts or job.status == Status.SUCCEEDED:
        return Standing(job.progress, job.step or ("Waiting for a worker" if job.status == Status.QUEUED else ""))
    done = sum(status == Status.SUCCEEDED for status, *_ in parts)
    running = next((f". Now: {title}. {step}" for status, _, title, step in parts if status == Status.RUNNING), "")
    share = (sum(progress for _, progress, *_ in parts) + job.progress) / (len(parts) + 1)
    return Standing(share, job.step or f"{done} of {len(parts)} parts done{running}")
