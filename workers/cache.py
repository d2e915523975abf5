"""A worker keeps models and snapshots in memory between jobs. They never change, so nothing goes stale."""

from functools import lru_cache

from django.db.models import Q

from annotations.datasets.models import FrozenContract, Snapshot
from annotations.datasets.snapshots import categorised_contracts, example_of, frozen_contracts
from annotations.inference.models import PracticeModel, RiskModel
from annotations.inference.queries import file_of
from summarizers.errors import BadInput
from summarizers.systems.categories.classifier import Classifier
from summarizers.systems.matching.training import TrainedMatcher
from summarizers.systems.rewriting.training import TrainedRewriter
from summarizers.systems.risk.trained import Trained
from summarizers.types import Example

# What a service must have to take part.
RISKS, CATEGORIES, WRITTEN, PLAIN, TEXT = "risks", "categories", "written", "plain", "text"
LACKS = {
    RISKS: "no labelled sentences. Import a points.csv into it first, or score against the source",
    CATEGORIES: "no segments with categories. Use one that has, such as OPP-115",
    WRITTEN: "no written references. Import some into it first",
    PLAIN: "neither written references nor labelled cases. Import some into it first",
    TEXT: "no policies. Import some first",
}


def loaded(model: RiskModel) -> Trained:
    return _load(model, model.sha256)


@lru_cache(maxsize=3)
def _load(model: RiskModel, _hash: str) -> Trained:
    return Trained.from_bytes(file_of(model), model.name)


def loaded_classifier(model: PracticeModel) -> Classifier:
    return _load_classifier(model, model.sha256)


@lru_cache(maxsize=1)
def _load_classifier(model: PracticeModel, _hash: str) -> Classifier:
    return Classifier.from_bytes(file_of(model), model.name)


def loaded_matcher(model: PracticeModel) -> TrainedMatcher:
    return _load_matcher(model, model.sha256)


@lru_cache(maxsize=1)
def _load_matcher(model: PracticeModel, _hash: str) -> TrainedMatcher:
    return TrainedMatcher.from_bytes(file_of(model), model.name)


def loaded_rewriter(model: PracticeModel) -> TrainedRewriter:
    return _load_rewriter(model, model.sha256)


@lru_cache(maxsize=1)
def _load_rewriter(model: PracticeModel, _hash: str) -> TrainedRewriter:
    return TrainedRewriter.from_bytes(file_of(model), model.name)


def contracts_of(snapshot: Snapshot, having: str = RISKS) -> list[FrozenContract]:
    wanted = {TEXT: Q(), WRITTEN: Q(references__gt=0), PLAIN: Q(references__gt=0) | Q(labelled__gt=0)}
    if having in wanted:
        contracts = snapshot.contracts.filter(wanted[having]).select_related("service")
        return sorted(contracts, key=lambda one: one.service.key)
    return categorised_contracts(snapshot) if having == CATEGORIES else frozen_contracts(snapshot)


def examples_of(snapshot: Snapshot, having: str = RISKS) -> list[Example]:
    return _examples(snapshot, snapshot.hash, having)


@lru_cache(maxsize=2)
def _examples(snapshot: Snapshot, _hash: str, having: str) -> list[Example]:
    examples = list(map(example_of, contracts_of(snapshot, having)))
    if not examples:
        raise BadInput(f"The dataset {snapshot.dataset} has {LACKS[having]}.")
    return examples
