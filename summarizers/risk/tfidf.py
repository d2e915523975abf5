"""`tfidf`: logistic regression over TF-IDF of words and word pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from summarizers.risk.features import Vocabulary, count_terms
from summarizers.risk.protocol import Arrays, Assessment, Thresholds
from summarizers.risk.validation import choose_thresholds, held_out, platt, training_labels
from summarizers.types import Contract, Example, Progress, Scores

PARTS = 3


@dataclass
class TfidfModel:
    vocabulary: Vocabulary
    weights: NDArray[np.float32]
    bias: float
    thresholds: Thresholds

    @classmethod
    def train(cls, examples: Sequence[Example], *, seed: int, progress: Progress, c: float) -> Self:
        """Fit on everything. Calibration and thresholds come from three fits that each leave a third out."""
        risky = training_labels(examples)
        progress(0, "Counting words")
        counts = count_terms(sentence.text for example in examples for sentence in example.contract.sentences)
        vocabulary = Vocabulary.of(counts)
        rows = vocabulary.weigh(counts)
        progress(0.3, "Fitting the model")
        weights, bias = _fit(rows, risky, c, seed)
        margins = rows @ weights + bias
        for part, held in enumerate(held_out(examples, PARTS, seed)):
            progress(0.5 + 0.5 * part / PARTS, "Calibrating on held-out services")
            if len(np.unique(risky[~held])) == 2:
                part_weights, part_bias = _fit(rows[~held], risky[~held], c, seed)
                margins[held] = rows[held] @ part_weights + part_bias
        slope, intercept = platt(margins, risky)
        thresholds = choose_thresholds(expit(slope * margins + intercept), risky)
        return cls(vocabulary, (slope * weights).astype(np.float32), slope * bias + intercept, thresholds)

    def assess(self, contract: Contract) -> Assessment:
        rows = self.vocabulary.weigh(count_terms(sentence.text for sentence in contract.sentences))
        return Assessment(expit((rows @ self.weights).astype(np.float64) + self.bias), rows, self.thresholds)

    def to_arrays(self) -> Arrays:
        return {
            "buckets": self.vocabulary.buckets,
            "idf": self.vocabulary.idf,
            "weights": self.weights,
            "bias": np.array([self.bias]),
            "thresholds": np.array(self.thresholds),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        vocabulary = Vocabulary(arrays["buckets"], arrays["idf"])
        return cls(vocabulary, arrays["weights"], float(arrays["bias"][0]), Thresholds(*arrays["thresholds"].tolist()))


def _fit(rows: Any, risky: NDArray[np.bool_], c: float, seed: int) -> tuple[Scores, float]:
    model = LogisticRegression(C=c, class_weight="balanced", solver="liblinear", random_state=seed).fit(rows, risky)
    return model.coef_[0], float(model.intercept_[0])
