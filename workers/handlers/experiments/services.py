from collections.abc import Sequence
from dataclasses import dataclass

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract
from annotations.experiments.models import Experiment
from summarizers.evaluation.plan import OWN_LABELS, Plan
from summarizers.systems.registry import REWRITING
from summarizers.systems.system import System
from summarizers.types import Example
from workers.cache import CATEGORIES, PLAIN, RISKS, TEXT, WRITTEN, contracts_of, examples_of


@dataclass(frozen=True)
class Tested:
    example: Example
    contract: FrozenContract
    segmentations: list[Segmentation]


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


def tested_in(experiment: Experiment, rounds: Sequence[int]) -> list[Tested]:
    snapshot, having = experiment.snapshot, needed_by(experiment.plan)
    assert snapshot is not None
    return [
        Tested(example, contract, segmentations_by_id(contract.segmentations))
        for example, contract in zip(examples_of(snapshot, having), contracts_of(snapshot, having), strict=True)
        if experiment.folds.get(example.service) in rounds
    ]


def training_for(experiment: Experiment, system: System, number: int) -> list[Example]:
    """Return the round's training services that have the labels which the system learns from."""
    if not (system.needs_training and experiment.training_snapshot):
        return []
    keys = set(experiment.rounds[number]["training"])
    examples = examples_of(experiment.training_snapshot, learnt_from(system))
    return [example for example in examples if example.service in keys]
