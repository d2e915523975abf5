"""An experiment's outcomes are held as columns of numbers, with a place in each for every tested service."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from summarizers.evaluation.results import Outcome
from summarizers.metrics.classification import Confusion
from summarizers.types import Scores


class Columns:
    """These are one run's outcomes, for one system and budget. Whatever a service lacks is NaN or None."""

    def __init__(self, services: int) -> None:
        self.values: dict[str, Scores] = defaultdict(lambda: np.full(services, np.nan))
        self.confusions = np.full((services, len(Confusion._fields)), np.nan)
        self.risks: list[tuple[str, ...] | None] = [None] * services
        self.filled = np.zeros(services, dtype=bool)

    def put(self, place: int, outcome: Outcome) -> None:
        for name, value in outcome.values.items():
            self.values[name][place] = value
        self.confusions[place] = outcome.confusion or np.nan
        self.risks[place] = None if outcome.risks is None else tuple(map(sys.intern, outcome.risks))
        self.filled[place] = True

    def __getitem__(self, measure: str) -> Scores:
        return self.values[measure] if measure in self.values else np.full(len(self.filled), np.nan)


# The runs of each system and budget, in the order of their seeds.
Runs = dict[tuple[str, str], list[Columns]]


def runs_of(outcomes: Iterable[Outcome], services: Sequence[str]) -> Runs:
    places = {service: place for place, service in enumerate(services)}
    found = defaultdict[tuple[str, str, int], Columns](lambda: Columns(len(services)))
    for one in outcomes:
        found[one.system, one.budget, one.seed].put(places[one.service], one)
    runs: Runs = {}
    for (system, budget, _), run in sorted(found.items()):
        if not run.filled.all():
            raise ValueError(f"{system} at {budget} has no outcome for {services[int(run.filled.argmin())]}")
        runs.setdefault((system, budget), []).append(run)
    return runs


def mean_over_seeds(runs: Sequence[Columns], measure: str) -> Scores:
    """A service's mean is over the runs in which it has the measure."""
    if len(runs) == 1:
        return runs[0][measure]
    by_service = np.array([run[measure] for run in runs]).T
    return np.array([fmean(known) if len(known := own[~np.isnan(own)]) else np.nan for own in by_service])
