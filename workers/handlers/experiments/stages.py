"""An experiment's own job runs to divide the work, again after each stage of parts, and last to report."""

from collections.abc import Iterator

from annotations.experiments.models import Experiment
from annotations.experiments.tasks import Evaluate, ExperimentPart, RunClassifier, RunSummarizers
from annotations.inference.models import RiskModel
from annotations.jobs.leases import Lease
from summarizers.metrics.registry import chosen_metrics
from summarizers.systems.system import System
from workers.handlers.experiments.reporting import write_report
from workers.handlers.experiments.split_folds import split_experiment
from workers.systems import practice_model


def handle(lease: Lease, task: Evaluate) -> None:
    experiment = lease.job.experiment
    if not experiment.rounds:
        split_experiment(lease, experiment)
    elif not lease.children_succeeded():
        return
    begun = {child.task.source for child in lease.job.children.only("kind", "arguments")}
    for parts in _stages(experiment):
        if parts and parts[0].source not in begun:
            lease.fan_out(parts)
            return
    write_report(lease, experiment)


def _stages(experiment: Experiment) -> Iterator[list[ExperimentPart]]:
    """Classifiers come before summaries by category, and a system runs before those that take its length."""
    systems = [own[0] for own in experiment.plan.by_source().values()]
    classifiers = [one for one in (experiment.category_classifier, *systems) if one and one.classifier]
    leaders = [one for one in systems if not (one.classifier or one.length_of)]
    for stage in (classifiers, leaders, [one for one in systems if one.length_of]):
        yield [part for system in stage for part in _parts(experiment, system)]


def _parts(experiment: Experiment, system: System) -> Iterator[ExperimentPart]:
    """An external system does all rounds in one part, so that its cap on requests holds for the whole experiment."""
    kind = RunClassifier if system.classifier else RunSummarizers
    rounds = [number for number, one in enumerate(experiment.rounds) if one["test"]]
    neural = _is_neural(experiment, system)
    for some in [rounds] if system.is_external else [[number] for number in rounds]:
        fold = f", fold {some[0] + 1}" if experiment.plan.cross_validates and not system.is_external else ""
        yield kind(system.source, some, system.source + fold, neural)


def _is_neural(experiment: Experiment, system: System) -> bool:
    if not system.classifier and any(choice.entry.neural for choice in chosen_metrics(experiment.plan.metrics)):
        return True
    if any(one.rewriter for one in experiment.plan.by_source().get(system.source, ())):
        return True
    if system.trained:
        return RiskModel.objects.get(pk=experiment.trained[system.trained]).card.is_neural
    return practice_model(system.stored).card.is_neural if system.stored and system.classifier else system.is_neural
