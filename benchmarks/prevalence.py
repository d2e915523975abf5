"""ToS;DR's labels are replayed as the people who check a sample. No model reads a service that taught it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.corpora import imported
from benchmarks.measuring import Figure
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.shipped.lines import with_own_lines
from summarizers.systems.risk.trained import Provenance, train
from summarizers.systems.system import parse_system
from summarizers.trends.counting import estimated
from summarizers.trends.finders import RiskFinder
from summarizers.types import Example

SIZES, DRAWS = (30, 100), 200
# A case that fewer of the services have is reported apart. Most samples then have none of it, or one.
COMMON = 0.1

Marks = NDArray[np.bool_]


def marks_of(examples: Sequence[Example]) -> tuple[Marks, Marks]:
    """Return which risky cases people and the model gave each service. Each half is read by the other half's model."""
    cases = sorted({key for one in examples for key in one.risky_cases if one.cases[key].is_risky})
    people, model = [], []
    for half in (0, 1):
        taught = [one for one in examples if one.fold % 2 != half]
        finder = RiskFinder(train(parse_system("contextual"), Training(taught), Provenance("", "")))
        for example in (one for one in examples if one.fold % 2 == half):
            readings = [reading for reading in finder.read(example.contract.documents) if reading is not None]
            if readings:
                people.append([case in example.risky_cases for case in cases])
                model.append([any(case in reading for reading in readings) for case in cases])
    return np.array(people), np.array(model)


def replayed(people: Marks, model: Marks, size: int) -> NDArray[np.float64]:
    """Return for each case how often the interval covers people's share, how far the estimate is off, and its width."""
    random, services, rows = np.random.default_rng(0), len(people), []
    for truth, found in zip(people.T, model.T, strict=True):
        samples = (random.choice(services, size, replace=False) for _ in range(DRAWS))
        shares = [
            estimated(services, int(found.sum()), list(zip(truth[own], found[own], strict=True))) for own in samples
        ]
        true = truth.mean()
        rows.append(
            np.mean([(one.ci[0] <= true <= one.ci[1], abs(one.share - true), np.ptp(one.ci)) for one in shares], axis=0)
        )
    return 100 * np.array(rows)


def figures(people: Marks, model: Marks) -> Iterator[Figure]:
    common = people.mean(axis=0) >= COMMON
    for name, own in (("common", common), ("rare", ~common)):
        truth, found, what = people[:, own], model[:, own], f"{own.sum()} {name} cases in {len(people)} services"
        off = 100 * (found.mean(axis=0) - truth.mean(axis=0))
        raw = [estimated(len(found), int(count), []).ci for count in found.sum(axis=0)]
        covered = 100 * np.mean(
            [low <= true <= high for (low, high), true in zip(raw, truth.mean(axis=0), strict=True)]
        )
        detail = f"(from {off.min():+.1f} to {off.max():+.1f}; its interval covers {covered:.0f}% of them)"
        yield Figure(f"{what}: the model's share is off by", float(np.abs(off).mean()), "points", detail=detail)
        for size in SIZES:
            rows = replayed(truth, found, size)
            covers, error, width = rows.mean(axis=0)
            detail = f"(by case {rows[:, 0].min():.0f} to {rows[:, 0].max():.0f}; off by {error:.1f}, {width:.1f} wide)"
            yield Figure(f"{what}, {size} checked: covered", covers, "%", at_least=93, at_most=97, detail=detail)


def run() -> Iterator[Figure]:
    yield from figures(*marks_of(with_own_lines(*imported("tosdr"))))
