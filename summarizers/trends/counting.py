"""Prevalence counts services, one at a time, so its memory does not grow with their number."""

import math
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


class Asked(NamedTuple):
    """People were asked about a service in this `draw`. The `verdict` is None until they answer."""

    draw: int
    verdict: bool | None


class Tracked(NamedTuple):
    """The masks say when a service is `present` and `has` each subject. `asked` is by subject and period."""

    rank: bytes
    group: str | None
    present: Mask
    has: Mapping[str, Mask]
    asked: Mapping[tuple[str, int], Asked]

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
    """It has each asked service's rank, question and model's answer, and the first rank that was not asked."""

    asked: list[tuple[bytes, Asked, bool]] = field(default_factory=list)
    end: bytes = b"\xff" * 33


class Tally:
    """Only the `sampled` subjects have questions. With `panel`, only services that are present throughout count."""

    def __init__(self, periods: int, sampled: Sequence[str] = (), *, panel: bool = False) -> None:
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
        answers = _answers(self._samples[subject, place]) if subject in self._sampled else []
        return estimated(services, found, answers)

    def _note(self, service: Tracked, subject: str, period: int) -> None:
        for place in service.places(period):
            sample = self._samples[subject, place]
            if asked := service.asked.get((subject, period)):
                sample.asked.append(
                    (service.rank, asked, subject in service.has and bool(service.has[subject][period]))
                )
            else:
                sample.end = min(sample.end, service.rank)


def _answers(sample: _Sample) -> list[tuple[bool, bool]]:
    """Return people's and the model's answers for the largest draw that is finished here.

    It runs from the start of the random order without a gap. Part of a draw would not do, as easy answers come first.
    """
    asked = sorted((one for one in sample.asked if one[0] < sample.end), key=lambda one: one[0])
    unfinished = min((question.draw for _, question, _ in asked if question.verdict is None), default=math.inf)
    size = next((at for at, (_, question, _) in enumerate(asked) if question.draw >= unfinished), len(asked))
    return [(bool(question.verdict), found) for _, question, found in asked[:size]]


def estimated(services: int, found: int, answers: Sequence[tuple[bool, bool]]) -> Share:
    """`answers` are people's and the model's, for a random sample of the services. Too few leave the share as it is."""
    if len(answers) < min(ppi.FEWEST, services):
        return Share(services, found, found / services, ppi.wilson(found / services, services))
    people, model = np.array(answers).T
    others = np.arange(services - len(answers)) < found - model.sum()
    value, low, high = ppi.share(people, model, others)
    errors = int((people & ~model).sum()), int((model & ~people).sum())
    return Share(services, found, value, (low, high), len(answers), *errors)
