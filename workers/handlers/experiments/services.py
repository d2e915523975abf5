from collections.abc import Collection
from typing import Any

from django.conf import settings

from annotations.experiments.models import Experiment
from annotations.experiments.tasks import ExperimentPart
from summarizers.evaluation.plan import OWN_LABELS, Plan
from summarizers.systems.registry import REWRITING
from summarizers.systems.system import System
from workers.examples import CATEGORIES, PLAIN, RISKS, TEXT, WRITTEN, Examples, TrainingSet, examples_of


def needed_by(plan: Plan) -> str:
    """Say what a service must have to be tested."""
    if plan.classifies or (plan.against_source and plan.categories == OWN_LABELS):
        return CATEGORIES
    return TEXT if plan.against_source else WRITTEN if plan.against_written else RISKS


def learnt_from(system: System) -> str:
    """Say what a service must have to train the system."""
    if system.baseline and system.baseline.learns:
        return PLAIN if system.baseline is REWRITING else WRITTEN if system.baseline.learns_references else RISKS
    return CATEGORIES if system.classifier else RISKS


def tested_in(experiment: Experiment, rounds: Collection[int] | None = None) -> Examples:
    """Without `rounds`, return the services of them all."""
    assert experiment.snapshot is not None
    keys = [key for key, number in experiment.folds.items() if rounds is None or number in rounds]
    return examples_of(experiment.snapshot, needed_by(experiment.plan)).only(keys)


def tested_by(experiment: Experiment, part: ExperimentPart) -> Examples:
    return tested_in(experiment, part.rounds)[part.share :: part.shares]


def training_for(experiment: Experiment, system: System, part: ExperimentPart) -> TrainingSet:
    """Return the round's training services that have the labels which the system learns from."""
    if part.models or not (system.needs_training and experiment.training_snapshot):
        return TrainingSet([], 0)
    keys = experiment.rounds[part.rounds[0]]["training"]
    return examples_of(experiment.training_snapshot, learnt_from(system)).only(keys).for_training()


def part_result(
    part: ExperimentPart, training: TrainingSet, signatures: dict[str, str], warnings: list[str], models: list[int]
) -> dict[str, Any]:
    """`models` are those that the part trained, by seed. The other shares of its round test with them."""
    if training.is_sample:
        most = settings.PRIVSUM_TRAINING_SENTENCES
        signatures = {**signatures, "training sample": f"whole-services|sentences:{most}"}
        sampled = (
            f"{part.source} learnt from a random sample of its training services, since PRIVSUM_TRAINING_SENTENCES "
            f"allows {most:,} sentences. No test service was left out for that."
        )
        warnings = [sampled, *warnings]
    return {"signatures": signatures, "warnings": warnings, "models": models}
