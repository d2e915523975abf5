"""`weights` has a row for each resample and a column for each service. A row of ones gives the plain figure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from summarizers.stats.resamples import Resamples
from summarizers.types import Scores


class Confusion(NamedTuple):
    hits: int
    false_alarms: int
    misses: int
    rejections: int


def confusion(chosen: NDArray[np.bool_], risky: NDArray[np.bool_]) -> Confusion:
    cells = (chosen & risky, chosen & ~risky, ~chosen & risky, ~chosen & ~risky)
    return Confusion(*(int(cell.sum()) for cell in cells))


def pooled(counts: Sequence[Confusion] | Scores, weights: Scores | Resamples) -> dict[str, Scores]:
    """Micro-F1 is over both classes, as in the paper, and so equals accuracy. With nothing to divide by, it is 0."""
    hits, false_alarms, misses, rejections = (weights @ np.array(counts, dtype=float)).T
    errors = false_alarms + misses
    return {
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "micro_f1": ratio(hits + rejections, hits + rejections + errors),
        "macro_f1": (ratio(2 * hits, 2 * hits + errors) + ratio(2 * rejections, 2 * rejections + errors)) / 2,
    }


def ratio(part: Scores, whole: Scores) -> Scores:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
