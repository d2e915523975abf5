from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, cast

from numpy.typing import NDArray

from summarizers.io.arrays import Arrays
from summarizers.systems.risk.calibration import Calibration, Thresholds
from summarizers.types import Case, Contract, Example, Progress, Scores, silent

NO_CASE = -1


class RecordsLosses:
    """This is a base for the dataclasses that a learner is given."""

    record_loss: Callable[[float], None]

    def keeping_losses(self) -> tuple[Self, list[float]]:
        """Return a copy that also adds each loss to a list, and that list, for the model's card."""
        losses: list[float] = []

        def record_loss(loss: float) -> None:
            losses.append(loss)
            self.record_loss(loss)

        return replace(cast(Any, self), record_loss=record_loss), losses


@dataclass(frozen=True)
class Training(RecordsLosses):
    examples: Sequence[Example]
    seed: int = 0
    progress: Progress = silent
    record_loss: Callable[[float], None] = lambda loss: None
    # Another corpus, which teaches the cases alone. Its silence on a sentence says nothing of the risk.
    case_examples: Sequence[Example] = ()


@dataclass(frozen=True)
class Guesses:
    """Guesses hold, for each sentence, the case that the model is sure of, its likeliest risky case, and whether it is
    a promise.

    A case is its number in `cases`, or NO_CASE. `table` is the case scorer's. There is a `confidence` only once each
    sure case has been checked against its quote.
    """

    cases: Sequence[Case]
    sure: NDArray[Any]
    likeliest_risky: NDArray[Any]
    promise: NDArray[Any]
    table: NDArray[Any] | None = None
    confidence: Scores | None = None


@dataclass(frozen=True)
class Assessment:
    """An assessment is a model's reading of a contract: a probability and a row of `vectors` for each sentence."""

    risk: Scores
    vectors: Any
    thresholds: Thresholds
    guesses: Guesses | None = None


class RiskModel(Protocol):
    @property
    def calibration(self) -> Calibration: ...

    @classmethod
    def train(cls, training: Training, **options: Any) -> Self: ...

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self: ...

    def to_arrays(self) -> Arrays: ...

    def assess(self, contract: Contract, progress: Progress = silent) -> Assessment: ...

    def margins(self, texts: Sequence[str]) -> Scores:
        """Return how risky each text is by its words alone, on any scale. It shows which words drove a score."""
        ...
