from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Lower

from annotations.corpus.models import Service
from annotations.experiments.models import Experiment
from annotations.studies.models import Standing, Study
from annotations.studies.models.people import HOLDING
from annotations.studies.readiness import Draft
from summarizers.systems import System


@dataclass
class Cell:
    """How many readings of one summary are planned, complete and under way."""

    planned: int = 0
    complete: int = 0
    active: int = 0


def finished_experiments() -> QuerySet[Experiment]:
    with_summaries = Experiment.objects.filter(outcomes__isnull=False).values("pk")
    return Experiment.objects.filter(results_json__isnull=False, pk__in=with_summaries).defer("results_json")


def tested_outputs(experiment: Experiment) -> list[tuple[System, str]]:
    """Each system and budget that it has summaries of."""
    stored = set(experiment.outcomes.values_list("summary__system", "summary__budget").distinct())
    every = ((system, str(budget)) for budget in experiment.plan.budgets for system in experiment.plan.systems)
    return [(system, budget) for system, budget in every if (system.name, budget) in stored]


def candidate_services(study: Study) -> QuerySet[Any]:
    """Those that it could still add, with their `words`."""
    services = Service.objects.published().exclude(pk__in=study.policies.exclude(service=None).values("service"))
    if study.experiment:
        services = services.filter(pk__in=study.experiment.outcomes.values("contract__service"))
    counted = services.annotate(words=Sum("policies__current__words")).filter(words__gt=0)
    return counted.select_related("collection").order_by(Lower("name"), "id")


def standings(study: Study) -> dict[str, int]:
    counted = dict(study.participants.order_by().values_list("standing").annotate(Count("id")))
    return {standing.value: counted.get(standing, 0) for standing in Standing}


def stamp(study: Study) -> dict[str, Any]:
    """It changes whenever a report on the study would."""
    return {"status": study.status, **standings(study)}


def fill(draft: Draft) -> list[list[Cell]]:
    """A row for each policy, and a cell for each condition."""
    held = dict(draft.study.participants.filter(standing__in=HOLDING).values_list("slot__number", "standing"))
    counts: dict[str | None, Counter[tuple[int, int]]] = {one: Counter() for one in (None, *HOLDING)}
    for number, trials in enumerate(draft.slots, start=1):
        for key in {None, held.get(number)}:
            counts[key].update((trial.policy, condition) for trial in trials for condition in trial.order)
    return [
        [
            Cell(*(counts[key][policy, condition] for key in (None, Standing.COMPLETE, Standing.ACTIVE)))
            for condition in range(len(draft.conditions))
        ]
        for policy in range(len(draft.policies))
    ]
