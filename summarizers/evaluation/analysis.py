"""This module turns each service's outcomes into means, intervals and tests."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress, product

import numpy as np

from summarizers.evaluation import keymanesh, privbert
from summarizers.evaluation.breakdowns import Breakdowns, KindsByRisk, kinds_by_risk
from summarizers.evaluation.classifiers import ModelRun
from summarizers.evaluation.columns import Columns, Runs, runs_of
from summarizers.evaluation.estimates import Units, compare, few_services, mean_row, row_of, statistical_signatures
from summarizers.evaluation.outcomes import Ranking
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.published import beside_manor_li
from summarizers.evaluation.references import is_pieced_together
from summarizers.evaluation.results import (
    LINE_METRICS,
    PARTS,
    POOL_METRICS,
    REFERENCES,
    Breakdown,
    Comparison,
    Outcome,
    Results,
    Row,
    measure,
)
from summarizers.metrics.classification import pooled
from summarizers.metrics.titles import ROUGES, TEXT_METRICS
from summarizers.types import Example, Progress, Scores, silent

Measure = tuple[str | None, str]
COVERAGE: list[Measure] = [(None, "case_coverage"), (None, "weighted_case_coverage")]
DESCRIBED: list[Measure] = [(None, "words"), (None, "overran"), (None, "judged")]
VERDICTS: list[Measure] = [(None, "precision_after"), (None, "faithfulness"), (None, "judged_coverage")]

# Where a smaller share of the written references differ, the rest are stock phrases.
STOCK = 0.9


class Tested:
    """This is what the report needs of the test services, which are read once, one at a time.

    `counts` are of services or sentences, and `models` has each risk model's runs, by its source and seed.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.services, self.units, self.risks = list[str](), list[str](), list[KindsByRisk]()
        self.counts, self.written_texts = Counter[str](), set[int]()
        self.models = defaultdict[tuple[str, int], ModelRun](ModelRun)

    def add(self, example: Example, rankings: Iterable[Ranking]) -> None:
        self.services.append(example.service)
        self.units.append(example.group or example.service if self._plan.unit == "group" else example.service)
        self.written_texts.update(hash(one.text) for one in example.written)
        self.counts.update(
            written=len(example.written),
            by_a_model=sum(one.origin == "model" for one in example.written),
            no_written=int(not example.written),
            pieced=int(is_pieced_together(example)),
        )
        if self._plan.against_labels:
            self.risks.append(kinds_by_risk(example))
            self.counts.update(
                sentences=len(example.risky),
                labelled=len(example.judgements),
                no_quotes=int(not example.risky.any()),
                no_plain=int(not example.plain),
            )
            for one in rankings:
                self.models[one.source, one.seed].add(one, example)


def analyse(
    plan: Plan,
    examples: Sequence[Example],
    outcomes: Iterable[Outcome],
    rankings_of: Callable[[str], Iterable[Ranking]],
    *,
    snapshot: str,
    signatures: Mapping[str, str],
    warnings: Sequence[str],
    uploaded: Sequence[str] = (),
    unchecked: Sequence[str] = (),
    progress: Progress = silent,
) -> Results:
    """`examples` are the services that were tested. Every run of every system must have a result for each.

    `uploaded` names the metrics whose scores were added to the outcomes.
    """
    seen = Tested(plan)
    for number, example in enumerate(examples):
        progress(number / len(examples), "Reading the results")
        seen.add(example, rankings_of(example.service))
    scored, total = runs_of(outcomes, seen.services), len(examples)
    rows: list[Row] = []
    comparisons: list[Comparison] = []
    metrics = ("mean_rouge", *TEXT_METRICS, *plan.metric_names)
    tested = [*product(REFERENCES, metrics), *COVERAGE, *((None, name) for name in uploaded)]
    parts = list(product(REFERENCES, (f"{one}_{part}" for one in (*ROUGES, *plan.metric_names) for part in PARTS)))
    tested += [key for key in parts if key[1] == plan.main_metric]
    units_of = cache(lambda having: Units(compress(seen.units, having)))
    units, noun = units_of(np.ones(total, dtype=bool).tobytes()), "texts" if plan.against_written else "services"
    breakdowns: list[Breakdown] = []
    by_kind = Breakdowns(seen.risks, units)
    ceilings = [system.name for system in plan.systems if system.is_ceiling]
    for budget in map(str, plan.budgets):
        progress(1, "Computing intervals and tests")
        runs = {system.name: scored[system.name, budget] for system in plan.systems if system.summarises}
        tables = {key: _comparable(runs, measure(key[1], key[0])) for key in [*tested, *DESCRIBED, *parts]}
        first_runs = {name: own[:1] for name, own in runs.items()}  # Annotators judge the first seed only.
        tables |= {(None, metric): _comparable(first_runs, metric) for metric in (*POOL_METRICS, *LINE_METRICS)}
        for name, system_runs in runs.items():
            rows += (
                mean_row(name, budget, *key, table[name], units_of(having))
                for key, (table, having) in tables.items()
                if name in table
            )
            rows += _selection_rows(name, budget, system_runs, units)
            if plan.against_labels and all(None not in run.risks for run in system_runs):
                breakdowns += by_kind.of(name, budget, [[own or () for own in run.risks] for run in system_runs])
        for key in [*tested, *VERDICTS]:
            table, having = tables[key]
            rivals = {name: values for name, values in table.items() if name not in ceilings}
            comparisons += compare(rivals, budget, *key, plan, units_of(having))
    curves = {}
    for source in dict.fromkeys(one.source for one in plan.systems if one.has_risk_model and plan.against_labels):
        ranked = [seen.models[key] for key in sorted(seen.models) if key[0] == source]
        rows += _classifier_rows(source, ranked, units)
        breakdowns += by_kind.of(source, None, [run.risks for run in ranked])
        curves[source] = ranked[0].sentences.curves()
    notes = [*warnings, *(_label_caveats(seen, has_summaries=bool(scored)) if plan.against_labels else ())]
    notes += _source_caveats(plan) if plan.against_source else _written_caveats(plan, seen, noun) if scored else ()
    notes += _empty_summaries(total, scored, noun)
    notes += few_services(units.count, f"groups of {noun}" if plan.unit == "group" else noun)
    if any(row.reference == "plain" for row in rows) and "common-cases" not in plan.by_source():
        notes.append("Scores against plain English are easy to get without reading. Add common-cases to see how easy.")
    results = Results(
        snapshot,
        {**signatures, **statistical_signatures(plan), **_reference_signature(seen, rows)},
        notes,
        rows,
        comparisons,
        plan.correction,
        ceilings,
        curves,
        unchecked=list(unchecked),
        breakdowns=breakdowns,
        main=plan.main,
        noun=noun,
        unit="group" if plan.unit == "group" else "service",
    )
    if plan.protocol == "manor-li" and plan.against_written and scored:
        return replace(results, published=beside_manor_li(results))
    if plan.protocol == "keymanesh2020":
        return replace(results, published=keymanesh.beside(plan, results, examples, scored))
    if plan.protocol == "privbert-summaries" and plan.against_source:
        return replace(results, published=privbert.beside_summaries(plan, results))
    return results


def _comparable(runs: Mapping[str, Sequence[Columns]], name: str) -> tuple[dict[str, Scores], bytes]:
    """Each system gets a row for each run, and a column for each service that has the measure. A byte for each service
    says which do.

    A system that lacks it for one of those services is left out, so that no column mixes different sets of them.
    """
    if not (known := [~np.isnan(run[name]) for own in runs.values() for run in own if name in run.values]):
        return {}, b""
    having = np.array(known).any(axis=0)
    tables = {system: np.array([run[name][having] for run in own]) for system, own in runs.items()}
    return {system: table for system, table in tables.items() if not np.isnan(table).any()}, having.tobytes()


def _selection_rows(system: str, budget: str, runs: Sequence[Columns], units: Units) -> Iterator[Row]:
    if not any(np.isnan(run.confusions).any() for run in runs):
        by_run = [pooled(run.confusions, units.weights) for run in runs]
        for metric in by_run[0]:
            yield row_of(system, budget, None, metric, [run[metric] for run in by_run], len(units.numbers))


def _classifier_rows(source: str, runs: Sequence[ModelRun], units: Units) -> Iterator[Row]:
    by_run = [run.metrics(units.weights) for run in runs]
    for metric in by_run[0]:
        yield row_of(source, None, None, metric, [run[metric] for run in by_run], len(units.numbers))


def _reference_signature(seen: Tested, rows: Sequence[Row]) -> dict[str, str]:
    if not any(row.reference == "written" for row in rows):
        return {}
    return {"written references": f"count:{seen.counts['written']}|several:best-in-each-metric"}


def _written_caveats(plan: Plan, seen: Tested, noun: str) -> Iterator[str]:
    written, total = seen.counts["written"], len(seen.services)
    if not written:
        return
    if lacking := seen.counts["no_written"]:
        yield f"{lacking} of the {total} {noun} have no written reference, so are not scored against one."
    if pieced := seen.counts["pieced"]:
        yield (
            f"For {pieced} {noun}, the written reference is joined from summaries of some clauses or policies. A "
            "summary gets no credit for the rest."
        )
    if by_a_model := seen.counts["by_a_model"]:
        yield f"{by_a_model:,} of the {written:,} written references were made by a model, not by people."
    if len(seen.written_texts) < STOCK * written and "common-reference" not in plan.by_source():
        yield "Many written references repeat one another. Add common-reference to see what that scores by itself."


def _source_caveats(plan: Plan) -> Iterator[str]:
    yield (
        "Against its own source, an extract's score rises with its length and says little else. Compare systems only "
        "where their words are equal."
    )
    if not any(system.length_of for system in plan.systems):
        yield "Add lead:length_of=SYSTEM and random:length_of=SYSTEM to see what that length scores by itself."


def _label_caveats(seen: Tested, *, has_summaries: bool) -> Iterator[str]:
    total, sentences = len(seen.services), seen.counts["sentences"]
    if unlabelled := sentences - seen.counts["labelled"]:
        yield (
            f"{unlabelled:,} of the {sentences:,} test sentences have no label and were counted as not risky. "
            "Some of them will be risky, so precision is understated."
        )
    for reference in ("quotes", "plain") if has_summaries else ():
        if count := seen.counts[f"no_{reference}"]:
            yield f"{count} of the {total} services have no {reference} reference, so are not scored against it."


def _empty_summaries(total: int, scored: Runs, noun: str) -> Iterator[str]:
    for (system, budget), runs in scored.items():
        if empty := np.any([run["words"] == 0 for run in runs], axis=0).sum():
            yield f"{system} at {budget} gave an empty summary for {empty} of the {total} {noun}, which scores 0."
