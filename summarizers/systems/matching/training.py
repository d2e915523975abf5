from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

import numpy as np

from summarizers.entries import Value
from summarizers.errors import BadInput
from summarizers.extras import encoder_precision
from summarizers.io import model_files
from summarizers.io.arrays import nested, text_of, within
from summarizers.stats import bootstrap
from summarizers.systems.categories.card import Figure, PracticeCard
from summarizers.systems.matching.articles import Article
from summarizers.systems.matching.embedding import Matrix, cosines
from summarizers.systems.matching.signals import SIGNALS, Signal, of_nearest
from summarizers.systems.registry import MATCHING
from summarizers.systems.risk.protocol import RecordsLosses
from summarizers.types import Progress, silent

CREDIT = "Articles and their highlights are their publishers' own."
ENCODER_ALONE, UNTRAINED, TRAINED = "The encoder alone", "Before training", "After training"


@dataclass(frozen=True)
class MatcherTrainingData(RecordsLosses):
    """Each article has candidates. Copies are among the `fitting` ones only."""

    fitting: Sequence[Article]
    validation: Sequence[Article]
    test: Sequence[Article]
    seed: int = 0
    progress: Progress = silent
    record_loss: Callable[[float], None] = lambda loss: None


@dataclass(frozen=True)
class TrainedMatcher:
    model: Any
    card: PracticeCard

    def to_bytes(self) -> bytes:
        return model_files.pack(self.card.to_json(), [], nested("model", self.model.to_arrays()))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with model_files.unpacked(data, name) as arrays:
            card = PracticeCard.from_json(text_of(arrays["card"]))
            return cls(MATCHING.load().from_arrays(within("model", arrays)), card)


def similarities_in(embedded: Matrix) -> Matrix:
    """Return each candidate's cosine to its article. `embedded` has a row for each of the article's texts."""
    return cosines(embedded[2:], embedded[0])


def train_matcher(articles: MatcherTrainingData, options: Mapping[str, Value], dataset: str) -> TrainedMatcher:
    if not articles.fitting:
        raise BadInput(
            f"{dataset} has no training article with candidates. Lower its thresholds, so that it keeps more."
        )
    own, losses = articles.keeping_losses()
    settings = MATCHING.settings(options)
    signal = SIGNALS[str(settings["signal"])]
    model, stages = MATCHING.load().train(own, **settings)
    card = PracticeCard(
        method=MATCHING.name,
        options=settings,
        seed=articles.seed,
        dataset=dataset,
        trained_on=f"{len(articles.fitting):,} articles and copies, and {len(articles.validation):,} for validation",
        credit=CREDIT,
        losses=losses,
        measured_on=f"{len(articles.test):,} test articles: {signal.description}",
        figures=_figures(stages, articles.test, signal) if articles.test else [],
        precision=encoder_precision(),
    )
    return TrainedMatcher(model, card)


def _figures(stages: Mapping[str, Sequence[Matrix]], test: Sequence[Article], signal: Signal) -> list[Figure]:
    scores = list(map(signal.scores, test))
    chosen = {stage: list(map(of_nearest, scores, similarities)) for stage, similarities in stages.items()}
    values = {
        "A candidate at random": list(map(fmean, scores)),
        **chosen,
        "Gain from training": np.subtract(chosen[TRAINED], chosen[UNTRAINED]),
        "Gain over the encoder alone": np.subtract(chosen[TRAINED], chosen[ENCODER_ALONE]),
        "The best candidate": list(map(max, scores)),
        **{
            f"{one.title} at equal length": list(map(one.at_equal_length, test, stages[TRAINED]))
            for one in SIGNALS.values()
        },
    }
    estimates = {name: bootstrap.mean(np.array(own)) for name, own in values.items()}
    return [Figure(name, mean, [low, high] if len(test) > 1 else []) for name, (mean, low, high) in estimates.items()]
