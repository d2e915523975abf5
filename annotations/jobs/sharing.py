"""A job that streams its work keeps other workers supplied with pieces of it, and does the other pieces itself.

It takes back any piece that is not being done, so it never depends on another worker. Few pieces are out at once.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Generic, Protocol, TypeVar

from django.db.models import Q
from django.utils import timezone

from annotations.jobs import parcels
from annotations.jobs.actions import enqueue
from annotations.jobs.leases import Lease
from annotations.jobs.models import UNFINISHED, Job, Status
from annotations.jobs.parcels import Parcel
from annotations.jobs.queries import live_workers
from annotations.jobs.shares import Share, withdraw
from summarizers.errors import BadInput

# Before the job does a piece itself, each other worker has this many times as much waiting for it.
SUPPLY = 2
# A share is taken back if no worker has begun it after so many later pieces for each.
PATIENCE = 8
POLL_SECONDS = 0.05

Piece = TypeVar("Piece")
Given = TypeVar("Given", contravariant=True)
# It is given a function that writes, to call now or later in a transaction under the lease.
Write = Callable[[Callable[[], None]], None]


class Work(Protocol[Given]):
    """A piece's outcome is JSON, and is the same wherever the piece is done."""

    def cost(self, piece: Given) -> int: ...

    def do(self, piece: Given) -> Any: ...

    def parcel(self, piece: Given) -> Parcel | None:
        """Return None if the piece must be done here."""

    def absorb(self, outcome: Any) -> None: ...


def share_out(lease: Lease, work: Work[Piece], pieces: Iterable[Piece], task: type[Share]) -> None:
    """Outcomes are absorbed in the order of their pieces, and the BadInput that is raised is the earliest piece's."""
    line = _Line(lease, work, task)
    try:
        for piece, following in pairwise(chain(pieces, [None])):
            assert piece is not None
            if line.add(piece, is_last=following is None).problem:
                break
            line.settle()
        line.finish()
    finally:
        line.close()


def do_share(lease: Lease, task: Share, do: Callable[[Parcel, Write], Any]) -> None:
    """All that it writes is stored with its outcome, or none of it, so it can always be done again."""
    parent = Job.objects.filter(children=lease.job, status=Status.RUNNING, lease=task.lease)
    ended = BadInput("The job that it was a share of has stopped.")
    if not parent.exists():
        raise ended
    writes: list[Callable[[], None]] = []
    with parcels.received(task.parcel) as parcel:
        outcome = do(parcel, writes.append)
    with lease.hold():
        if not parent.exists():
            raise ended
        for write in writes:
            write()
        lease.succeed(outcome=outcome)


@dataclass
class _Turn(Generic[Piece]):
    """It has a `share`, which is a job's id, only while it is out."""

    piece: Piece
    share: int | None = None
    outcome: Any = None
    problem: BadInput | None = None


class _Line(Generic[Piece]):
    def __init__(self, lease: Lease, work: Work[Piece], task: type[Share]) -> None:
        self._lease, self._work, self._task = lease, work, task
        self._turns: deque[_Turn[Piece]] = deque()
        self._others, self._has_failed = 0, False

    def add(self, piece: Piece, *, is_last: bool) -> _Turn[Piece]:
        turn = _Turn(piece, None if is_last or self._has_failed else self._hand_out(piece))
        self._turns.append(turn)
        if turn.share is None:
            self._do(turn)
        return turn

    def settle(self) -> None:
        """Absorb the outcomes that no earlier piece holds up."""
        while self._turns:
            first = self._turns[0]
            self._collect(first, if_waiting=len(self._turns) > PATIENCE * (self._others + 1))
            if first.share:
                return
            if first.problem:
                raise first.problem
            self._work.absorb(self._turns.popleft().outcome)

    def finish(self) -> None:
        while self._turns:
            for turn in reversed(self._turns):  # Workers start from the other end.
                self._collect(turn, if_waiting=True)
            self.settle()
            time.sleep(POLL_SECONDS * bool(self._turns))

    def close(self) -> None:
        withdraw(Job.objects.filter(pk__in=[turn.share for turn in self._turns if turn.share]))

    def _hand_out(self, piece: Piece) -> int | None:
        job, work = self._lease.job, self._work
        listening = sum(job.queue in queues for queues in live_workers().values_list("queues", flat=True))
        self._others = max(0, listening - (not job.inline))
        if not self._others:
            return None
        queued = set(job.children.filter(status=Status.QUEUED).values_list("pk", flat=True))
        waiting = sum(work.cost(turn.piece) for turn in self._turns if turn.share in queued)
        if waiting < SUPPLY * self._others * work.cost(piece):
            with suppress(BadInput):  # A file that cannot be read is met again when the piece is done here.
                if parcel := work.parcel(piece):
                    share = self._task(parcels.send(parcel), str(self._lease.token))
                    with self._lease.hold():
                        return enqueue(share, user=job.created_by, parent=job).pk
        return None

    def _collect(self, turn: _Turn[Piece], *, if_waiting: bool) -> None:
        """Fetch the share's outcome, or do it here if it was dropped, or `if_waiting` and no worker has begun it."""
        if turn.share is None:
            return
        share = Job.objects.filter(pk=turn.share)
        silent = Q(status=Status.RUNNING, lease_expires__lt=timezone.now())
        if (idle := share.filter(silent | Q(status=Status.QUEUED) if if_waiting else silent)).exists():
            idle.update(status=Status.CANCELLED, lease=None)
        status, result, error = share.values_list("status", "result", "error").first() or (Status.CANCELLED, {}, "")
        if status in UNFINISHED:
            return
        withdraw(share)
        turn.share, turn.outcome = None, result.get("outcome")
        if status != Status.SUCCEEDED:
            self._do(turn)
        if status == Status.FAILED and not (turn.problem or self._has_failed):
            self._has_failed = True
            self._lease.log(f"Another worker failed at a share, so this job does the rest alone. It said: {error}")

    def _do(self, turn: _Turn[Piece]) -> None:
        try:
            turn.outcome = self._work.do(turn.piece)
        except BadInput as problem:
            turn.problem = problem
