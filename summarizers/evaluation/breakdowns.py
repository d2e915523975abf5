"""This module says which kinds of risk a system finds: by case, by topic and by severity.

A risk is a risky case of one service, however many sentences have it, or else a risky sentence that has no case.
"""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from summarizers.evaluation.estimates import Units, interval
from summarizers.evaluation.results import Breakdown
from summarizers.stats import bootstrap
from summarizers.types import CLASSES, RISKY, Case, Example

# With fewer, a bootstrap interval would claim far too much.
FEWEST_UNITS = 5


class Kind(NamedTuple):
    by: str
    name: str
    title: str


KindsByRisk = dict[str, tuple[Kind, ...]]


def risks_found(chosen: Iterable[int], example: Example) -> list[str]:
    return sorted({risk for number in chosen for risk in _risks_in(number, example)})


class Breakdowns:
    def __init__(self, risks: Sequence[KindsByRisk], units: Units) -> None:
        self._risks, self._units = risks, units
        kinds = {kind for own in self._risks for some in own.values() for kind in some}
        self._columns = {kind: at for at, kind in enumerate(sorted(kinds))}
        self._totals = self._counts(self._risks)

    def of(self, system: str, budget: str | None, runs: Sequence[Sequence[Collection[str]]]) -> Iterator[Breakdown]:
        """Each run has the risks that were found in each service."""
        found = sum(map(self._counts, runs), start=0 * self._totals)
        found.data /= len(runs)
        hits, wholes = self._units.weights @ found, self._units.weights @ self._totals
        risks = self._totals.sum(axis=0)
        for kind, at in sorted(self._columns.items(), key=lambda item: (item[0].by, -risks[item[1]])):
            having = self._totals.indices[self._totals.indptr[at] : self._totals.indptr[at + 1]]
            drawn = wholes[:, at] > 0  # A resample without the kind says nothing of it.
            mean, low, high = bootstrap.estimate(hits[drawn, at] / wholes[drawn, at])
            ci = interval(low, high) if len(set(self._units.numbers[having])) >= FEWEST_UNITS else None
            yield Breakdown(system, budget, *kind, mean, ci, len(having), int(risks[at]))

    def _counts(self, found: Sequence[Collection[str]]) -> Any:
        """The table is sparse, with a row for each service and a column for each kind."""
        places = (
            (row, self._columns[kind])
            for row, (risks, own) in enumerate(zip(self._risks, found, strict=True))
            for risk in own
            for kind in risks.get(risk, ())
        )
        rows, columns = np.fromiter(places, (np.int32, 2)).T
        return sparse.csc_array((np.ones(len(rows)), (rows, columns)), shape=(len(self._risks), len(self._columns)))


def _risks_in(number: int, example: Example) -> Sequence[str]:
    judged = example.judgements.get(number)
    if judged is None or judged.classification not in RISKY:
        return ()
    return judged.risky_cases or [f"#{example.contract.wordings[number]}"]


def kinds_by_risk(example: Example) -> KindsByRisk:
    classes = defaultdict(list)
    for number, judged in example.judgements.items():
        for risk in _risks_in(number, example):
            classes[risk].append(judged.classification)
    kinds, has_topics = {}, any(case.topic for case in example.cases.values())
    for risk, own in classes.items():
        case = example.cases.get(risk)
        # A sentence has the class of its worst case, which says nothing of its others.
        severity = case.classification if case and case.is_risky else max(own, key=CLASSES.index)
        kinds[sys.intern(risk)] = _kinds_of(case, severity, has_topics)
    return kinds


@lru_cache(maxsize=4096)
def _kinds_of(case: Case | None, severity: str, has_topics: bool) -> tuple[Kind, ...]:
    """All the services that have a case share these."""
    kinds, topic = [Kind("severity", severity, severity.capitalize())], case.topic if case else ""
    kinds += [Kind("case", case.key, case.title)] if case else []
    return (*kinds, *[Kind("topic", topic, topic or "No topic")] * has_topics)
