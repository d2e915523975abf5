"""Held-out parts of a training set, and the calibration and thresholds that come from them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from summarizers.errors import BadInput
from summarizers.risk.protocol import Thresholds
from summarizers.types import Example, Scores

ALPHA_RECALL = 0.8


def training_labels(examples: Sequence[Example]) -> NDArray[np.bool_]:
    risky = np.concatenate([example.risky for example in examples] or [np.zeros(0, dtype=bool)])
    if risky.all() or not risky.any():
        raise BadInput(
            f"The {len(examples)} training services have {risky.sum()} risky sentences among {len(risky)}, and a model "
            "needs both risky and other ones. Import more labelled services, or use fewer folds."
        )
    return risky


def held_out(examples: Sequence[Example], parts: int, seed: int) -> Iterator[NDArray[np.bool_]]:
    """Masks over all the sentences, which between them hold out each group of services once."""
    groups = sorted({example.group or example.service for example in examples})
    part_of = dict(zip(groups, np.random.default_rng(seed).permutation(len(groups)) % parts, strict=True))
    sizes = [len(example.contract.sentences) for example in examples]
    by_sentence = np.repeat([part_of[example.group or example.service] for example in examples], sizes)
    return (by_sentence == part for part in np.unique(by_sentence))


def platt(margins: Scores, risky: NDArray[np.bool_]) -> tuple[float, float]:
    """The slope and intercept that turn margins into log-odds."""
    fitted = LogisticRegression(C=100).fit(margins[:, None], risky)
    slope = float(fitted.coef_[0, 0])
    # On a handful of services the fit can come out backwards, which would turn the ranking upside down.
    return (slope, float(fitted.intercept_[0])) if slope > 0 else (1.0, 0.0)


def choose_thresholds(risk: Scores, risky: NDArray[np.bool_]) -> Thresholds:
    precision, recall, cuts = precision_recall_curve(risky, risk)
    f1 = 2 * precision[:-1] * recall[:-1] / np.maximum(precision[:-1] + recall[:-1], 1e-12)
    best = int(f1.argmax())
    flag = float(cuts[max(0, best - 1)] + cuts[best]) / 2
    return Thresholds(flag, min(flag, float(cuts[recall[:-1] >= ALPHA_RECALL][-1])))
