"""Prevalence counts services, one at a time, so its memory does not grow with their number."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from summarizers.stats import ppi

Mask = NDArray[np.bool_]
# A period's number, and a group or None for all services.
Place = tuple[int, str | None]


def rank_of(dataset: str, service: str) -> bytes:
    """Return a service's place in the one random order that every sample of its dataset follows.

    Nobody can draw again until a sample pleases them, and a service that is imported later takes a random place.
    """
    return sha256(f"{dataset}\0{service}".encode()).digest()


class Tracked(NamedTuple):
    """The masks say when a service is `present` and `has` each subject. `verdicts` are by subject and period."""

    rank: bytes
    group: str | None
    present: Mask
    has: Mapping[str, Mask]
    verdicts: Mapping[tuple[str, int], bool]

    def places(self, period: int) -> list[Place]:
        return [(period, None), *[(period, self.group)] * (self.group is not None)]


@dataclass(frozen=True)
class Share:
    """The model `found` the subject in so many of the `services`. People `checked` some, and then it is corrected."""

    services: int
    found: int
    share: float
    ci: Sequence[float]
    checked: int = 0
    missed: int = 0
    mistaken: int = 0


@dataclass
class Turnover:
    services: int = 0
    joined: int = 0
    left: int = 0


@dataclass
class _Sample:
    """It has each judged service's rank, verdict and model's answer, and the first rank that has no verdict."""

    judged: list[tuple[bytes, bool, bool]] = field(default_factory=list)
    end: bytes = b"\xff" * 33


class Tally:
    """`sampled` has the sizes that were drawn for each subject. A `panel` counts only those present throughout."""

    def __init__(self, periods: int, sampled: Mapping[str, Sequence[int]], *, panel: bool = False) -> None:
        self.turnover, self.throughout = [Turnover() for _ in range(periods)], 0
        self._panel, self._sampled = panel, sampled
        self.services, self._found = Counter[Place](), dict[tuple[str, str | None], NDArray[np.int64]]()
        self._samples: dict[tuple[str, Place], _Sample] = defaultdict(_Sample)

    def add(self, service: Tracked) -> None:
        present = service.present.tolist()
        for own, was, now in zip(self.turnover, [False, *present], present, strict=False):
            own.services, own.joined, own.left = own.services + now, own.joined + (now > was), own.left + (was > now)
        self.throughout += all(present)
        if self._panel and not all(present):
            return
        for subject, mask in service.has.items():
            for _, group in service.places(0):
                self._found[subject, group] = self._found.get((subject, group), 0) + (mask & service.present).astype(
                    int
                )
        for period in np.flatnonzero(service.present).tolist():
            self.services.update(service.places(period))
            for subject in self._sampled:
                self._note(service, subject, period)

    def share(self, subject: str, place: Place) -> Share:
        counts, services = self._found.get((subject, place[1])), self.services[place]
        found = 0 if counts is None else int(counts[place[0]])
        sizes = self._sampled.get(subject)
        answers = [] if sizes is None else _answers(self._samples[subject, place], [*sizes, services])
        return estimated(services, found, answers)

    def _note(self, service: Tracked, subject: str, period: int) -> None:
        for place in service.places(period):
            sample = self._samples[subject, place]
            if (verdict := service.verdicts.get((subject, period))) is not None:
                found = subject in service.has and bool(service.has[subject][period])
                sample.judged.append((service.rank, verdict, found))
            else:
                sample.end = min(sample.end, service.rank)


def _answers(sample: _Sample, sizes: Sequence[int]) -> list[tuple[bool, bool]]:
    """Return people's and the model's answers for the largest of the sizes that is finished here.

    It runs from the start of the random order. Stopping at the first gap would not be random: the gaps are the hard
    questions, and the services that have joined or changed their text since the draw.
    """
    judged = sorted(one for one in sample.judged if one[0] < sample.end)
    size = max((size for size in sizes if size <= len(judged)), default=0)
    return [(verdict, found) for _, verdict, found in judged[:size]]


def estimated(services: int, found: int, answers: Sequence[tuple[bool, bool]]) -> Share:
    """`answers` are people's and the model's, for a random sample of the services. Too few leave the share as it is."""
    if len(answers) < min(ppi.FEWEST, services):
        return Share(services, found, found / services, ppi.wilson(found / services, services))
    people, model = np.array(answers).T
    others = np.arange(services - len(answers)) < found - model.sum()
    value, low, high = ppi.share(people, model, others)
    errors = int((people & ~model).sum()), int((model & ~people).sum())
    return Share(services, found, value, (low, high), len(answers), *errors)
