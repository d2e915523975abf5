"""Summarizers and metrics that other packages register through entry points."""

import inspect
import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from numbers import Integral, Real

from summarizers.budget import Budget, Draft
from summarizers.catalog import SYSTEMS_ENTRY_POINT
from summarizers.errors import BadInput, unknown
from summarizers.evaluation.plan import METRICS_ENTRY_POINT
from summarizers.output import Output
from summarizers.outside.written import written
from summarizers.text.names import key_of
from summarizers.types import Example, Progress


class RegisteredWriter:
    def __init__(self, name: str, /, **options: str) -> None:
        point = _entry_point(SYSTEMS_ENTRY_POINT, name, "system")
        self._name, self.signature = name, _signature(point)
        with _blaming(name):
            made = point.load()
        try:
            inspect.signature(made).bind(**options)
        except TypeError as error:
            raise BadInput(f"{name} does not take these options: {error}.") from None
        with _blaming(name):
            self._system = made(**options)

    @property
    def trained_on(self) -> Collection[str] | None:
        declared = getattr(self._system, "trained_on", None)
        return None if declared is None else list(map(key_of, [declared] if isinstance(declared, str) else declared))

    def write(self, example: Example, budget: Budget, progress: Progress) -> Output:
        contract = example.contract
        texts = [sentence.text for sentence in contract.sentences]
        with _blaming(f"{self._name}, on {example.service or 'this policy'},"):
            unit = "words" if budget.unit == "words" else "sentences"
            answer = self._system.summarize(list(texts), budget.room(contract), unit)
            if isinstance(answer, str):
                return written(answer, contract)
            ranking = list(answer)
        for number in ranking:
            if not isinstance(number, Integral) or isinstance(number, bool) or int(number) not in range(len(texts)):
                raise BadInput(
                    f"{self._name} returned {str(number)[:40]!r} among its sentences. It must return a text, or "
                    f"numbers from 0 to {len(texts) - 1}."
                )
        chosen = Draft(contract, budget).fill(ranking)
        return Output([texts[number] for number in chosen], chosen)


class RegisteredMetric:
    def __init__(self, name: str) -> None:
        point = _entry_point(METRICS_ENTRY_POINT, name, "metric")
        self.name, self.signature = name, _signature(point)
        with _blaming(name):
            self._metric = point.load()()

    def score(self, candidate: str, reference: str) -> float:
        with _blaming(self.name):
            value = self._metric.score(candidate, reference)
        if not isinstance(value, Real) or not math.isfinite(value):
            raise BadInput(f"The metric {self.name} returned {str(value)[:40]}. It must return a finite number.")
        return float(value)


def _entry_point(group: str, name: str, what: str) -> EntryPoint:
    points = {point.name.lower(): point for point in entry_points(group=group)}
    if name not in points:
        raise BadInput(f"{unknown(what, name, points)} Its package must be installed on every worker.")
    return points[name]


def _signature(point: EntryPoint) -> str:
    return f"{point.dist.name}-{point.dist.version}|{point.value}" if point.dist else point.value


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """A fault in someone else's code is theirs to mend, so they are told where it is."""
    try:
        yield
    except Exception as error:
        frame = inspect.trace()[-1]
        raise BadInput(f"{name} failed: {error!r} at {frame.filename}, line {frame.lineno}.") from error
