"""What every risk model offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from numpy.typing import NDArray

from summarizers.types import Contract, Example, Progress, Scores

Arrays = Mapping[str, NDArray[Any]]


class Thresholds(NamedTuple):
    """Both come from held-out training services.

    A sentence at or above `flag`, where F1 is best, is called risky, and any other `weak`. `alpha` is the paper's
    lower bar, which keeps 80% of the risky sentences and feeds the clustering of `-cf`.
    """

    flag: float
    alpha: float


@dataclass(frozen=True)
class Assessment:
    """A model's reading of a contract: a probability and a row of `vectors` for each sentence."""

    risk: Scores
    vectors: Any
    thresholds: Thresholds


class RiskModel(Protocol):
    thresholds: Thresholds

    @classmethod
    def train(cls, examples: Sequence[Example], *, seed: int, progress: Progress, **options: Any) -> Self: ...

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self: ...

    def to_arrays(self) -> Arrays: ...

    def assess(self, contract: Contract) -> Assessment: ...
