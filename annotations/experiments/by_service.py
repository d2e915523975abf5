"""An experiment's scores by service are packed, so that a page of them costs the same however many there are."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotations.experiments.models import Experiment, ServiceScores
from annotations.experiments.queries import scored_summaries, service_values
from summarizers.evaluation.columns import mean_over_seeds, runs_of
from summarizers.types import Scores

PACKED = "<f8"


def summarizers_of(experiment: Experiment) -> list[str]:
    return [system.name for system in experiment.plan.systems if system.summarises]


def pack(experiment: Experiment) -> Iterator[ServiceScores]:
    found = experiment.outcomes.values_list("contract__service__name", "contract__service__key", "contract")
    contracts, systems = sorted(found.distinct()), summarizers_of(experiment)
    outcomes = (
        replace(one, values=service_values(one.confusion, one.values)) for _, one in scored_summaries(experiment)
    )
    runs, ids = runs_of(outcomes, [key for _, key, _ in contracts]), [pk for *_, pk in contracts]
    measures = ((budget, name) for (_, budget), own in runs.items() for run in own for name in run.values)
    for budget, measure in dict.fromkeys(measures):
        rows = np.column_stack([ids, *(mean_over_seeds(runs[system, budget], measure) for system in systems)])
        packed = rows[~np.isnan(rows[:, 1:]).all(axis=1)].astype(PACKED).tobytes()
        yield ServiceScores(experiment_id=experiment.pk, budget=budget, measure=measure, packed=packed)


def ranked(experiment: Experiment, budget: str, measure: str, system: str) -> Scores:
    """Return the rows of `ServiceScores`, from the system's best service down."""
    stored = experiment.service_scores.filter(budget=budget, measure=measure).first()
    systems = summarizers_of(experiment)
    rows = np.frombuffer(stored.packed if stored else b"", PACKED).reshape(-1, 1 + len(systems))
    return rows[np.argsort(-rows[:, 1 + systems.index(system)], kind="stable")]
