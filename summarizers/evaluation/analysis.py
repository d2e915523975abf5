"""From each service's outcomes to means, intervals and tests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import combinations
from typing import TypeVar

import numpy as np

from summarizers.evaluation import classifiers, keymanesh
from summarizers.evaluation.outcomes import Outcome, Ranking
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.results import REFERENCES, TEXT_METRICS, Comparison, Results, Row, measure
from summarizers.metrics.classification import pooled
from summarizers.stats import bootstrap
from summarizers.stats.significance import corrected, signed_rank
from summarizers.types import Example, Scores

TESTED: list[tuple[str | None, str]] = [
    *((reference, metric) for reference in REFERENCES for metric in TEXT_METRICS),
    (None, "case_coverage"),
    (None, "weighted_case_coverage"),
]
AVERAGED = [*TESTED, (None, "words"), (None, "overran")]
FEW_SERVICES = 20

Result = TypeVar("Result", Outcome, Ranking)


def analyse(
    plan: Plan,
    examples: Sequence[Example],
    outcomes: Sequence[Outcome],
    rankings: Sequence[Ranking],
    *,
    snapshot: str,
    signatures: Mapping[str, str],
    warnings: Sequence[str],
) -> Results:
    """`examples` are the services that were tested. Every run of every system must have a result for each."""
    rows: list[Row] = []
    comparisons: list[Comparison] = []
    for budget in map(str, plan.budgets):
        runs = {
            system.name: _by_run(
                (one for one in outcomes if (one.system, one.budget) == (system.name, budget)), examples
            )
            for system in plan.systems
            if system.summarises
        }
        for name, system_runs in runs.items():
            rows += _summary_rows(name, budget, system_runs)
        rivals = {
            system.name: runs[system.name] for system in plan.systems if system.summarises and not system.is_ceiling
        }
        for reference, metric in TESTED:
            comparisons += _compare(rivals, budget, reference, metric, plan.correction)
    curves = {}
    for source in dict.fromkeys(system.source for system in plan.systems if not system.baseline):
        ranked = _by_run((one for one in rankings if one.source == source), examples)
        rows += _classifier_rows(source, ranked, examples)
        curves[source] = classifiers.curves(ranked[0], examples)
    family = "all pairs of systems, for one metric, reference and budget"
    signatures = {
        **signatures,
        "intervals": bootstrap.SIGNATURE,
        "test": f"wilcoxon-signed-rank|two-sided|scipy-{version('scipy')}|{plan.correction}|family:{family}",
    }
    ceilings = [system.name for system in plan.systems if system.is_ceiling]
    notes = [*warnings, *_caveats(examples, outcomes)]
    if any(row.reference == "plain" for row in rows) and "common-cases" not in plan.by_source():
        notes.append("Scores against plain English are easy to get without reading. Add common-cases to see how easy.")
    results = Results(snapshot, signatures, notes, rows, comparisons, plan.correction, ceilings, curves)
    return replace(results, published=keymanesh.beside(plan, results, examples, outcomes)) if plan.protocol else results


def _by_run(results: Iterable[Result], examples: Sequence[Example]) -> list[list[Result]]:
    by_seed: dict[int, dict[str, Result]] = defaultdict(dict)
    for result in results:
        by_seed[result.seed][result.service] = result
    return [[by_seed[seed][example.service] for example in examples] for seed in sorted(by_seed)]


def _values(runs: Sequence[Sequence[Outcome]], name: str) -> Scores:
    """A row for each run, and a column for each service that has the measure."""
    return np.array([[outcome.values[name] for outcome in run if name in outcome.values] for run in runs])


def _row(system: str, budget: str | None, reference: str | None, metric: str, runs: Sequence[Scores], n: int) -> Row:
    """Each of `runs` is the metric under every row of the bootstrap's weights."""
    mean, low, high = bootstrap.estimate(np.mean(runs, axis=0))
    spread = float(np.std([run[0] for run in runs], ddof=1)) if len(runs) > 1 else None
    return Row(system, budget, reference, None, metric, mean, [low, high], n, len(runs), spread)


def _summary_rows(system: str, budget: str, runs: Sequence[Sequence[Outcome]]) -> Iterator[Row]:
    for reference, metric in AVERAGED:
        values = _values(runs, measure(metric, reference))
        if n := values.shape[1]:
            yield _row(system, budget, reference, metric, [bootstrap.weights(n) @ run / n for run in values], n)
    n = len(runs[0])
    if runs[0][0].confusion is None:
        return
    by_run = [pooled([one.confusion for one in run if one.confusion], bootstrap.weights(n)) for run in runs]
    for metric in by_run[0]:
        yield _row(system, budget, None, metric, [run[metric] for run in by_run], n)


def _classifier_rows(source: str, runs: Sequence[Sequence[Ranking]], examples: Sequence[Example]) -> Iterator[Row]:
    by_run = [classifiers.metrics(run, examples, bootstrap.weights(len(examples))) for run in runs]
    for metric in by_run[0]:
        yield _row(source, None, None, metric, [run[metric] for run in by_run], len(examples))


def _compare(
    rivals: Mapping[str, Sequence[Sequence[Outcome]]], budget: str, reference: str | None, metric: str, correction: str
) -> Iterator[Comparison]:
    means = {name: _values(runs, measure(metric, reference)).mean(axis=0) for name, runs in rivals.items()}
    differences = {(a, b): means[a] - means[b] for a, b in combinations(means, 2) if len(means[a])}
    tests = [signed_rank(difference) for difference in differences.values()]
    adjusted = corrected([test.p for test in tests], correction)
    for ((a, b), difference), test, p in zip(differences.items(), tests, adjusted, strict=True):
        mean, low, high = bootstrap.mean(difference)
        yield Comparison(a, b, budget, reference, metric, mean, [low, high], test.p, p, test.effect, len(difference))


def _caveats(examples: Sequence[Example], outcomes: Sequence[Outcome]) -> Iterator[str]:
    total = len(examples)
    sentences = sum(len(example.risky) for example in examples)
    if unlabelled := sentences - sum(len(example.judgements) for example in examples):
        yield (
            f"{unlabelled:,} of the {sentences:,} test sentences have no label and were counted as not risky. "
            "Some of them will be risky, so precision is understated."
        )
    lacking = {
        "quotes": sum(not example.risky.any() for example in examples),
        "plain": sum(not example.plain for example in examples),
    }
    for reference, count in lacking.items():
        if count and outcomes:
            yield f"{count} of the {total} services have no {reference} reference, so are not scored against it."
    empty = defaultdict(set)
    for outcome in outcomes:
        if not outcome.values["words"]:
            empty[outcome.system, outcome.budget].add(outcome.service)
    for (system, budget), services in sorted(empty.items()):
        yield f"{system} at {budget} gave an empty summary for {len(services)} of the {total} services, which scores 0."
    if total < FEW_SERVICES:
        yield f"With only {total} services, the intervals are rough and the tests have little power."
