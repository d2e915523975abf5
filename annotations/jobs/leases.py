"""A lease is the right to run a job. Results are written only while it is held, so no job has two authors."""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self

from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotations.jobs.actions import enqueue, requeue, wake_parents
from annotations.jobs.models import Job, LogLine, Status
from annotations.jobs.tasks import Task
from summarizers.errors import BadInput

LEASE = timedelta(seconds=60)
PROGRESS_INTERVAL = 0.3


class LeaseLost(Exception):
    """The job was cancelled, or given to another worker."""


class Lease:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.token = job.lease
        self._reported = 0.0
        self._losses: list[float] = []

    @classmethod
    def claim(cls, job_id: int) -> Self | None:
        """Return None if the job is not there for the taking, as when its message comes twice."""
        now, token = timezone.now(), uuid.uuid4()
        Job.objects.filter(pk=job_id, status=Status.QUEUED).update(
            status=Status.RUNNING,
            lease=token,
            lease_expires=now + LEASE,
            attempts=F("attempts") + 1,
            started=Coalesce("started", Value(now)),
        )
        job = Job.objects.filter(pk=job_id, lease=token).first()
        return cls(job) if job else None

    def renew(self, **changes: Any) -> None:
        if not self._held().update(lease_expires=timezone.now() + LEASE, **changes):
            raise LeaseLost

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Open a transaction that commits only if the lease is still ours. Keep it short: SQLite has one writer."""
        with transaction.atomic():
            self.renew()
            yield

    def write(self, store: Callable[[], None]) -> None:
        with self.hold():
            store()

    def progress(self, share: float, step: str) -> None:
        if time.monotonic() - self._reported >= PROGRESS_INTERVAL:
            self.renew(progress=share, step=step[:300])
            self._reported = time.monotonic()

    def record_loss(self, loss: float) -> None:
        self._losses.append(loss)
        self.renew(losses=self._losses)

    def log(self, text: str) -> None:
        with self.hold():
            LogLine.objects.create(job=self.job, text=text)

    def succeed(self, **result: Any) -> None:
        """Call this inside the `hold` that writes the results, so that both are stored or neither."""
        self._end(Status.SUCCEEDED, "Done.", progress=1, result=result)

    def fail(self, error: str, details: str = "") -> None:
        self._end(Status.FAILED, details or error, error=error)

    def release(self) -> None:
        """Hand the job back unharmed, because its worker is stopping."""
        if requeue(self._held(), attempts=F("attempts") - 1):
            LogLine.objects.create(job=self.job, text="Its worker was stopped, so it is queued again.")

    def fan_out(self, parts: Sequence[Task]) -> None:
        """Queue child jobs, and give up the worker until they have all ended."""
        job = self.job
        with self.hold():
            for part in parts:
                enqueue(part, user=job.created_by, inline=job.inline, parent=job)
            self.log(f"Divided into {len(parts)} parts.")
            self.renew(status=Status.WAITING, lease=None, step="")

    def children_succeeded(self) -> bool:
        """If some children are still at work, go back to waiting. If one has failed, so has this job."""
        if self.job.children.unfinished().exists():
            self.renew(status=Status.WAITING, lease=None, step="")
            wake_parents(Job.objects.filter(pk=self.job.pk))
            return False
        if stopped := self.job.children.exclude(status=Status.SUCCEEDED).last():
            raise BadInput(f"{stopped.title}: {stopped.error or 'this part was cancelled.'}")
        return True

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, status=Status.RUNNING, lease=self.token)

    @transaction.atomic
    def _end(self, status: Status, line: str, **changes: Any) -> None:
        self.renew(status=status, lease=None, step="", finished=timezone.now(), **changes)
        LogLine.objects.create(job=self.job, text=line)
        if parent := self.job.parent_id:
            # After the commit, or two last children could each see the other as unfinished.
            transaction.on_commit(lambda: wake_parents(Job.objects.filter(pk=parent)))
