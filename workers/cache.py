"""A worker keeps models in memory between jobs. They never change, so nothing goes stale."""

from functools import lru_cache
from typing import TYPE_CHECKING

from annotations.inference.models import PracticeModel, RiskModel
from annotations.inference.queries import file_of
from summarizers.systems.categories.classifier import Classifier
from summarizers.systems.risk.trained import Trained

# These bring NLTK, which a job that only scores is spared.
if TYPE_CHECKING:
    from summarizers.systems.matching.training import TrainedMatcher
    from summarizers.systems.rewriting.training import TrainedRewriter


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


def loaded_matcher(model: PracticeModel) -> "TrainedMatcher":
    return _load_matcher(model, model.sha256)


@lru_cache(maxsize=1)
def _load_matcher(model: PracticeModel, _hash: str) -> "TrainedMatcher":
    from summarizers.systems.matching.training import TrainedMatcher

    return TrainedMatcher.from_bytes(file_of(model), model.name)


def loaded_rewriter(model: PracticeModel) -> "TrainedRewriter":
    return _load_rewriter(model, model.sha256)


@lru_cache(maxsize=1)
def _load_rewriter(model: PracticeModel, _hash: str) -> "TrainedRewriter":
    from summarizers.systems.rewriting.training import TrainedRewriter

    return TrainedRewriter.from_bytes(file_of(model), model.name)
