"""The Celery worker has one task. Beside it, a thread says that it is alive, sweeps up after crashes and
starts the checks that are due.
"""

import logging
import os
import signal
import socket
import threading
import time
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from celery.signals import worker_ready
from django.db import DatabaseError, close_old_connections, connection
from django.utils import timezone

from annotations.corpus.batches import discard_abandoned
from annotations.corpus.tasks import Fetch
from annotations.jobs import broker
from annotations.jobs.models import WORKER_SILENCE, Job, Worker
from annotations.jobs.sweeping import sweep
from annotations.watching.scheduling import start_due_checks
from annotations.watching.tasks import Visit
from workers import runner
from workers.tidying import discard_old_uploads, discard_old_visits

PRESENCE_SECONDS = 5
TIDYING_SECONDS = 3600
FETCHES_AT_ONCE = 8

logger = logging.getLogger(__name__)


def run_worker(queues: Sequence[str], *, parent: int | None = None) -> None:
    """Work until SIGINT or SIGTERM, or until the process `parent` has gone.

    It does one job at a time, in this process. Fetches wait beside that, so that a silent host holds up no one else.
    """
    name = f"{'+'.join(queues)}.{os.getpid()}@{socket.gethostname()}"
    stopping = threading.Event()
    broker.prepare_embedded()
    app, fetches = broker.celery_app(), ThreadPoolExecutor(FETCHES_AT_ONCE)

    @app.task(name=broker.TASK)
    def run_job(job_id: int) -> None:
        close_old_connections()
        if Job.objects.of(Fetch, Visit).filter(pk=job_id).exists():
            fetches.submit(_run_beside, job_id)
        else:
            runner.run_job(job_id)

    @worker_ready.connect(weak=False)
    def ready(**_: object) -> None:
        # Celery's own handlers would wait for the job in hand, which may take an hour.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        threading.Thread(target=_attend, args=(name, queues, parent, stopping), daemon=True).start()
        if "quick" in queues:
            import_module("workers.handlers.documents").warm_up()

    # Celery's many-line warning about root is for brokers that carry pickles. Ours carries a number, as JSON.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    app.Worker(
        hostname=name,
        queues=list(queues),
        pool="solo",
        concurrency=1,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _run_beside(job_id: int) -> None:
    try:
        runner.run_job(job_id)
    finally:
        connection.close()


def _attend(name: str, queues: Sequence[str], parent: int | None, stopping: threading.Event) -> None:
    next_tidying = time.monotonic()
    while not stopping.is_set() and parent in (None, os.getppid()):
        try:
            job = next((lease.job.pk for lease in list(runner.running)), None)
            presence = {"queues": list(queues), "seen": timezone.now(), "job_id": job}
            Worker.objects.update_or_create(name=name, defaults=presence)
            Worker.objects.filter(seen__lt=timezone.now() - 100 * WORKER_SILENCE).delete()
            sweep(idle_queues=[] if runner.running else queues)
            start_due_checks()
            if not runner.running:
                discard_abandoned()
            if time.monotonic() >= next_tidying:
                discard_old_uploads()
                discard_old_visits()
                next_tidying = time.monotonic() + TIDYING_SECONDS
        except DatabaseError as error:
            logger.warning("The database did not answer: %s", error)
            connection.close()
        stopping.wait(PRESENCE_SECONDS)
    try:
        for lease in list(runner.running):
            lease.release()
        Worker.objects.filter(name=name).delete()
    finally:
        os._exit(0)  # The job in hand can write nothing now, and may be deep in a library that cannot be interrupted.
