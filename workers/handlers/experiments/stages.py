"""An experiment's own job runs to divide the work, again after each stage of parts, and last to report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from annotations.experiments.models import Experiment
from annotations.experiments.tasks import Evaluate, ExperimentPart, RunClassifier, RunSummarizers
from annotations.inference.models import RiskModel
from annotations.jobs.leases import Lease
from annotations.jobs.models import Job
from summarizers.metrics.registry import chosen_metrics
from summarizers.systems.registry import REWRITING
from summarizers.systems.system import System
from workers.handlers.experiments.reporting import write_report
from workers.handlers.experiments.split_folds import split_experiment
from workers.systems import practice_model

SERVICES_A_PART = 500
# Each part reads the list of all the services.
MOST_SHARES = 100


def handle(lease: Lease, task: Evaluate) -> None:
    experiment = lease.job.experiment
    if not experiment.rounds:
        split_experiment(lease, experiment)
    elif not lease.children_succeeded():
        return
    children = list(lease.job.children.order_by("id").only("kind", "arguments", "result", "parent"))
    for parts in _stages(experiment):
        sources = {part.source for part in parts}
        begun = [child for child in children if child.task.source in sources]
        if due := _other_shares(begun) if begun else parts:
            lease.fan_out(due)
            return
    write_report(lease, experiment)


def _other_shares(begun: Sequence[Job]) -> list[ExperimentPart]:
    if any(child.task.share for child in begun):
        return []
    return [
        replace(first, share=share, models=child.result["models"], name=f"{first}, part {share + 1} of {first.shares}")
        for child in begun
        for first in [child.task]
        for share in range(1, first.shares)
    ]


def _stages(experiment: Experiment) -> Iterator[list[ExperimentPart]]:
    """Classifiers come before summaries by category, and a system runs before those that take its length."""
    systems = [own[0] for own in experiment.plan.by_source().values()]
    classifiers = [one for one in (experiment.category_classifier, *systems) if one and one.classifier]
    leaders = [one for one in systems if not (one.classifier or one.length_of)]
    for stage in (classifiers, leaders, [one for one in systems if one.length_of]):
        yield [part for system in stage for part in _parts(experiment, system)]


def _parts(experiment: Experiment, system: System) -> Iterator[ExperimentPart]:
    """An external system does all rounds in one part, so that its cap on requests holds for the whole experiment. A
    rewriter that is trained for a round is not stored, so it tests the whole round too.
    """
    kind = RunClassifier if system.classifier else RunSummarizers
    rounds = [number for number, one in enumerate(experiment.rounds) if one["test"]]
    neural = _is_neural(experiment, system)
    for some in [rounds] if system.is_external else [[number] for number in rounds]:
        fold = f", fold {some[0] + 1}" if experiment.plan.cross_validates and not system.is_external else ""
        shares = min(MOST_SHARES, ceil(len(experiment.rounds[some[0]]["test"]) / SERVICES_A_PART))
        is_whole = system.is_external or system.baseline is REWRITING
        yield kind(system.source, some, system.source + fold, neural, shares=1 if is_whole else shares)


def _is_neural(experiment: Experiment, system: System) -> bool:
    if not system.classifier and any(choice.entry.neural for choice in chosen_metrics(experiment.plan.metrics)):
        return True
    if any(one.rewriter for one in experiment.plan.by_source().get(system.source, ())):
        return True
    if system.trained:
        return RiskModel.objects.get(pk=experiment.trained[system.trained]).card.is_neural
    return practice_model(system.stored).card.is_neural if system.stored and system.classifier else system.is_neural
