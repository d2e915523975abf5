"""The report's finding and tables, in one form that pages, the terminal and LaTeX all draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from summarizers.evaluation.results import (
    MEASURES,
    METRICS,
    REFERENCES,
    TEXT_METRICS,
    Comparison,
    Results,
    Row,
    measure,
)

MARKS = ((0.01, "‡"), (0.05, "†"))
HEADLINES = (("quotes", "rouge2"), ("plain", "rouge2"), (None, "case_coverage"))
SELECTION_METRICS = ("precision", "recall", "micro_f1", "macro_f1", "case_coverage", "weighted_case_coverage")
CLASSIFIER_METRICS = (
    "average_precision",
    "precision",
    "recall",
    "micro_f1",
    "macro_f1",
    "line_accuracy",
    "line_coverage",
)


@dataclass(frozen=True)
class Cell:
    row: Row
    best: bool
    mark: str

    @property
    def value(self) -> str:
        return spell(self.row.metric, self.row.mean)

    @property
    def interval(self) -> str:
        if self.row.metric in ("words", "overran"):
            return ""
        return "–".join(spell(self.row.metric, end) for end in self.row.ci)

    @property
    def spread(self) -> str:
        return (
            f"±{self.row.spread:.3f} over {self.row.runs} runs" if self.row.spread is not None and self.interval else ""
        )

    @property
    def measure(self) -> str:
        """Its name among the scores of single services, if it is one of them."""
        name = measure(self.row.metric, self.row.reference)
        return name if name in MEASURES and self.row.budget else ""


@dataclass(frozen=True)
class Line:
    system: str
    is_ceiling: bool
    cells: list[Cell | None]  # None where the metric does not apply to the system.


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    note: str
    metrics: list[str]
    lines: list[Line]

    @property
    def columns(self) -> list[str]:
        return [METRICS[metric] for metric in self.metrics]


@dataclass(frozen=True)
class Family:
    """Comparisons that were corrected together, each with the better system first."""

    title: str
    comparisons: list[Comparison]


def spell(metric: str, value: float) -> str:
    return f"{value:.0f}" if metric == "words" else f"{value:.0%}" if metric == "overran" else f"{value:.3f}"


def spell_p(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else f"{p:.1e}" if p > 0 else "<1e-300"


def describe(reference: str | None, metric: str) -> str:
    return f"{METRICS[metric]} against {REFERENCES[reference]}" if reference else METRICS[metric].lower()


def legend(results: Results) -> str:
    return (
        "Ranges are 95% bootstrap intervals over services. Bold is the best in its column, ceilings aside. † and ‡ "
        "mark a system below the best at p < 0.05 and p < 0.01 (Wilcoxon signed-rank, "
        f"{results.correction.title()}-corrected over all pairs of systems in that column). Pooled metrics have "
        "intervals and no test."
    )


def finding(results: Results) -> str:
    """The main result, in a sentence that claims no more than the tests do."""
    for budget in results.budgets[:1]:
        for reference, metric in HEADLINES:
            if best := _best(results, results.column(budget, reference, metric)):
                opening = f"At {budget}, {best.system} scores {best.mean:.3f} in {describe(reference, metric)}"
                return opening + _standing(_against(results, best)) + "."
    if best := _best(results, results.column(None, None, "average_precision")):
        return f"{best.system} ranks risky sentences with an average precision of {best.mean:.3f}."
    return "No competing system could be scored against a reference."


def tables(results: Results) -> list[Table]:
    found: list[Table] = []
    for budget in results.budgets:
        slug = budget.replace(" ", "-")
        for reference, name in REFERENCES.items():
            columns = [*((reference, metric) for metric in TEXT_METRICS), (None, "words"), (None, "overran")]
            note = "F1 of ROUGE, and METEOR: means over {n} services."
            if any(results.column(budget, reference, metric) for metric in TEXT_METRICS):
                found += _table(results, f"{reference}-{slug}", f"Against {name}, at {budget}", note, budget, columns)
        note = (
            "The sentences of {n} services, pooled. Coverage is a mean over services; weighted, a blocker counts twice."
        )
        columns = [(None, metric) for metric in SELECTION_METRICS]
        found += _table(results, f"selection-{slug}", f"Sentences selected, at {budget}", note, budget, columns)
    note = "Every sentence of {n} services, pooled. Each model flags at its own threshold, chosen on training services."
    columns = [(None, metric) for metric in CLASSIFIER_METRICS]
    return [*found, *_table(results, "classifiers", "Risk models as classifiers", note, None, columns)]


def families(results: Results) -> list[Family]:
    return [
        Family(
            f"At {budget}: {describe(reference, metric)}",
            list(map(_better_first, results.family(budget, reference, metric))),
        )
        for budget, reference, metric in dict.fromkeys(
            (one.budget, one.reference, one.metric) for one in results.comparisons
        )
    ]


def _better_first(pair: Comparison) -> Comparison:
    if pair.difference >= 0:
        return pair
    ci = [-pair.ci[1], -pair.ci[0]]
    return replace(pair, a=pair.b, b=pair.a, difference=-pair.difference, ci=ci, effect=-pair.effect)


def _best(results: Results, column: Sequence[Row]) -> Row | None:
    return max((row for row in column if row.system not in results.ceilings), key=lambda row: row.mean, default=None)


def _against(results: Results, best: Row) -> dict[str, float]:
    """The corrected p for each rival. It is 1 where the ranks favour the rival although the means do not."""
    p_values = {}
    for pair in results.family(best.budget, best.reference, best.metric):
        if best.system in (pair.a, pair.b):
            rival, effect = (pair.b, pair.effect) if pair.a == best.system else (pair.a, -pair.effect)
            p_values[rival] = pair.p_adjusted if effect > 0 else 1.0
    return p_values


def _standing(p_values: dict[str, float]) -> str:
    if not p_values:
        return ""
    beaten = [name for name, p in p_values.items() if p < 0.05]
    level = [name for name in p_values if name not in beaten]
    if not beaten:
        return f", which is not significantly ahead of {_listed(level, 'or')}"
    bar = 0.01 if all(p_values[name] < 0.01 for name in beaten) else 0.05
    ahead = f", ahead of {_listed(beaten, 'and')} at corrected p < {bar}"
    return f"{ahead}, but not significantly ahead of {_listed(level, 'or')}" if level else ahead


def _listed(names: Sequence[str], conjunction: str) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def _table(
    results: Results, key: str, title: str, note: str, budget: str | None, wanted: Sequence[tuple[str | None, str]]
) -> Iterator[Table]:
    columns = [
        _cells(results, rows) for reference, metric in wanted if (rows := results.column(budget, reference, metric))
    ]
    if columns:
        by_system = [{cell.row.system: cell for cell in column} for column in columns]
        lines = [
            Line(system, system in results.ceilings, [cells.get(system) for cells in by_system])
            for system in max(by_system, key=len)
        ]
        metrics = [column[0].row.metric for column in columns]
        yield Table(key, title, note.format(n=columns[0][0].row.n), metrics, lines)


def _cells(results: Results, column: Sequence[Row]) -> list[Cell]:
    best = None if column[0].metric in ("words", "overran") or len(column) < 2 else _best(results, column)
    p_values = _against(results, best) if best else {}
    return [
        Cell(
            row,
            best=best is not None and row.mean == best.mean and row.system not in results.ceilings,
            mark=next((mark for level, mark in MARKS if p_values.get(row.system, 1) < level), ""),
        )
        for row in column
    ]
