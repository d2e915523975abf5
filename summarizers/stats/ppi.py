"""Prediction-powered inference (Angelopoulos et al., 2023) corrects a model's mean by a sample of people's answers.

The model's mean over many units is shifted by its mean error in the sample. Its weight is tuned as in PPI++, so a model
that says nothing of people's answers gets none. The sample must be random: a queue ordered by risk is not.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from summarizers.stats.bootstrap import DUST, LEVEL, Estimate
from summarizers.stats.crossed import Crossed
from summarizers.types import Scores

# With fewer units in the sample, the weight would mostly fit chance, so the model gets none.
FEWEST = 10
POWER = 0.8
Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


@dataclass(frozen=True)
class Powered:
    """`weight` is the model's, from 0 to 1. The variance has a part from the `sample` and one from the `model`."""

    value: float
    weight: float
    sample: float
    model: float
    df: float

    @property
    def estimate(self) -> Estimate:
        margin = float(special.stdtrit(self.df, (1 + LEVEL) / 2)) * math.sqrt(self.sample + self.model)
        return Estimate(self.value, self.value - margin, self.value + margin)

    @property
    def p(self) -> float | None:
        """The p is two-sided, against a value of 0. A value that never varies has none."""
        error = math.sqrt(self.sample + self.model)
        return float(2 * special.stdtr(self.df, -abs(self.value) / error)) if error > DUST else None

    def growth_to_settle(self) -> float | None:
        """Return how many times as large a sample would tell this value from 0, four times in five.

        It is None if no sample would, unless the model also judged more.
        """
        room = (self.value / (Z + NormalDist().inv_cdf(POWER))) ** 2 - self.model
        return self.sample / room if room > DUST**2 else None


def weight_of(people: Scores, model: Scores, others: Scores) -> float:
    """`people` and `model` answered for the sample, and the model alone for the `others`."""
    if (spread := np.concatenate([model, others]).var(ddof=1)) < DUST:
        return 0.0
    covariance = np.mean((people - people.mean()) * (model - model.mean()))
    return float(np.clip(covariance / (spread * (1 + len(people) / len(others))), 0, 1))


def mean(
    people: ArrayLike, model: ArrayLike, others: ArrayLike, sides: tuple[ArrayLike, ArrayLike] | None = None
) -> Powered:
    """Estimate people's mean over all such units.

    If `sides` names the rater and the document of each answer, both count as random. The `others` are then documents.
    """
    people, model, others = (np.asarray(values, dtype=float) for values in (people, model, others))
    raters, documents = sides or (np.arange(len(people)),) * 2
    _, document, counts = np.unique(np.asarray(documents), return_inverse=True, return_counts=True)
    theirs, its = (np.bincount(document, values) / counts for values in (people, model))
    weight = weight_of(theirs, its, others) if len(others) > 1 and len(counts) >= FEWEST else 0.0
    errors = Crossed(raters, documents).fit(people - weight * model)
    sample, df = float(errors.error[0]) ** 2, float(errors.df[0])
    if not weight:
        return Powered(float(errors.mean[0]), 0.0, sample, 0.0, df)
    own = weight**2 * float(others.var(ddof=1)) / len(others)
    df = (sample + own) ** 2 / max(sample**2 / df + own**2 / (len(others) - 1), DUST**4) or df  # Satterthwaite's.
    return Powered(weight * float(others.mean()) + float(errors.mean[0]), weight, sample, own, df)


def share(people: ArrayLike, model: ArrayLike, others: ArrayLike) -> Estimate:
    """Estimate the share of these very units, the sample and the others, to which people would say yes.

    The interval is Wilson's, at the size of a plain sample that would be as precise. Two imagined mistakes each way
    keep a model that happened to make none in the sample from seeming perfect.
    """
    people, model, others = (np.asarray(values, dtype=float) for values in (people, model, others))
    size, total = len(people), len(people) + len(others)
    if not len(others):
        return Estimate(*[float(people.mean())] * 3)
    covariance = np.mean((people - people.mean()) * (model - model.mean()))
    weight = float(np.clip(covariance / model.var(), 0, 1)) if model.var() > DUST and size >= FEWEST else 0.0
    errors = people - weight * model
    value = weight * float(np.concatenate([model, others]).mean()) + float(errors.mean())
    least, most = people.sum() / total, (people.sum() + len(others)) / total
    value = float(np.clip(value, least, most))
    gain = 1.0
    if weight:
        gain = max(1, value * (1 - value) * (size - 2) / (errors.var() * size + 4 * weight**2))
    low, high = np.clip(wilson(value, gain * size / (1 - size / total)), least, most).tolist()
    return Estimate(value, min(value, low), max(value, high))


def wilson(value: float, size: float) -> tuple[float, float]:
    """Return the interval of a share that was seen in a plain sample of this size."""
    middle, scale = value + Z**2 / (2 * size), 1 + Z**2 / size
    reach = Z * math.sqrt(value * (1 - value) / size + Z**2 / (4 * size**2))
    return max(0.0, min(value, (middle - reach) / scale)), min(1.0, max(value, (middle + reach) / scale))
