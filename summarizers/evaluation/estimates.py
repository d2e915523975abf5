"""This module computes a report's figures and tests from scores by run and service."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from itertools import combinations

import numpy as np

from summarizers.evaluation.plan import Plan
from summarizers.evaluation.results import Comparison, Row
from summarizers.stats import bootstrap
from summarizers.stats.resamples import Resamples
from summarizers.stats.significance import corrected, signed_rank
from summarizers.types import Scores

FEW_SERVICES = 20


class Units:
    """Intervals resample units, and tests count them. Each service is one, unless services share a `name`."""

    def __init__(self, names: Iterable[object]) -> None:
        numbers: dict[object, int] = {}
        self.numbers = np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.intp)
        self.count = len(numbers)

    @cached_property
    def weights(self) -> Resamples:
        """A row says how often a resample draws each service. The first is the sample itself."""
        return Resamples(self.numbers)

    @cached_property
    def _sizes(self) -> Scores:
        return self.weights @ np.ones(len(self.numbers))

    def resampled_means(self, values: Scores) -> Scores:
        return self.weights @ values / self._sizes

    def totals(self, values: Scores) -> Scores:
        """A large group weighs more in a total, as it does in the mean that is reported."""
        return np.bincount(self.numbers, values).astype(float)


def row_of(system: str, budget: str | None, reference: str | None, metric: str, runs: Sequence[Scores], n: int) -> Row:
    """Each of `runs` is the metric under every row of the bootstrap's weights."""
    mean, low, high = bootstrap.estimate(np.mean(runs, axis=0))
    spread = float(np.std([run[0] for run in runs], ddof=1)) if len(runs) > 1 else None
    return Row(system, budget, reference, None, metric, mean, interval(low, high), n, len(runs), spread)


def mean_row(system: str, budget: str | None, reference: str | None, metric: str, values: Scores, units: Units) -> Row:
    """`values` has a row for each run, and a column for each service."""
    return row_of(system, budget, reference, metric, list(map(units.resampled_means, values)), values.shape[1])


def compare(
    rivals: Mapping[str, Scores], budget: str | None, reference: str | None, metric: str, plan: Plan, units: Units
) -> Iterator[Comparison]:
    means = {name: values.mean(axis=0) for name, values in rivals.items()}
    main = plan.main.system
    differences = {(a, b): means[a] - means[b] for a, b in combinations(means, 2) if main in ("", a, b)}
    tests = [signed_rank(units.totals(difference)) for difference in differences.values()]
    adjusted = corrected([test.p for test in tests], plan.correction)
    for ((a, b), difference), test, p in zip(differences.items(), tests, adjusted, strict=True):
        mean, low, high = bootstrap.estimate(units.resampled_means(difference))
        yield Comparison(
            a, b, budget, reference, metric, mean, interval(low, high), test.p, p, test.effect, units.count
        )


def interval(low: float, high: float) -> list[float] | None:
    return [low, high] if bootstrap.with_width((low, high)) else None


def statistical_signatures(plan: Plan) -> dict[str, str]:
    pairs = f"{plan.main.system} against each other system" if plan.main_system else "all pairs of systems"
    family, by_group = f"{pairs}, for one metric, reference and budget", plan.unit == "group"
    return {
        "intervals": bootstrap.SIGNATURE.replace("unit:service", "unit:group") if by_group else bootstrap.SIGNATURE,
        "test": f"wilcoxon-signed-rank|two-sided|scipy-{version('scipy')}|{plan.correction}|family:{family}",
    }


def few_services(total: int, units: str = "services") -> Iterator[str]:
    if total < FEW_SERVICES:
        yield f"With only {total} {units}, the intervals are rough and the tests have little power."
