from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract
from annotations.datasets.snapshots import example_of
from annotations.experiments.judging import Judged
from annotations.experiments.models import Experiment, Outcome
from summarizers.evaluation import results
from summarizers.evaluation.lengths import scored_words
from summarizers.evaluation.references import quoted
from summarizers.evaluation.tables import style_of
from summarizers.io.scratch import batched
from summarizers.metrics.classification import Confusion
from summarizers.reports.model import spell
from summarizers.systems.output import REWRITES
from summarizers.systems.reading import source_of
from summarizers.systems.system import System
from summarizers.types import Sentence

SERVICES_AT_ONCE = 50


@dataclass(frozen=True)
class Quote:
    sentence: Sentence
    version: int
    classification: str


@dataclass(frozen=True)
class Column:
    """A column is one system's summary of one service, from its first seed.

    `sections` are its sentences under each category's name, or under none. `written` are its lines, if they are not
    just those sentences, each with the nearest passage of the source and annotators' verdict, if it has those,
    and a rewriter's word on where it came from.
    `cut_at` is the number of its words that were scored, unless they all were.
    """

    outcome: Outcome
    sections: list[tuple[str, list[Quote]]]
    written: list[tuple[str, Quote | None, str, str]]
    scores: list[tuple[str, str]]
    runs: int
    cut_at: int | None

    @property
    def name_and_options(self) -> list[str]:
        return self.outcome.summary.system.split(":", 1)


def service_values(confusion: Sequence[int] | None, values: dict[str, float]) -> dict[str, float]:
    """Return a summary's stored scores, with its own precision and recall where those are defined."""
    hits, false_alarms, misses, _ = Confusion(*confusion or (0, 0, 0, 0))
    shares = {"precision": hits + false_alarms, "recall": hits + misses}
    return values | {name: hits / whole for name, whole in shares.items() if whole}


def tested_ids(experiment: Experiment) -> dict[str, int]:
    """Return the id of each tested contract, in the order of their services' keys."""
    found = FrozenContract.objects.filter(snapshot=experiment.snapshot).values_list("service__key", "pk")
    return dict(sorted(row for row in found.iterator() if row[0] in experiment.folds))


def contracts_among(experiment: Experiment, ids: Iterable[int]) -> Iterator[FrozenContract]:
    assert experiment.snapshot is not None
    for some in batched(ids, SERVICES_AT_ONCE):
        yield from map(experiment.snapshot.contracts.select_related("service").in_bulk(some).__getitem__, some)


def scored_summaries(experiment: Experiment) -> Iterator[tuple[int, results.Outcome]]:
    """Yield each with its id, by service, system, budget and seed. It has any scores that were added afterwards."""
    place = ("contract__service__key", "summary__system", "summary__budget", "summary__seed")
    for some in batched(tested_ids(experiment).values(), SERVICES_AT_ONCE):
        rows = experiment.outcomes.filter(contract__in=some).values_list(*place, "pk", "confusion", "values", "risks")
        for service, system, budget, seed, pk, counts, values, risks in sorted(rows):
            confusion, values = Confusion(*counts) if counts else None, values | added_scores(experiment, pk)
            yield pk, results.Outcome(system, budget, seed, service, confusion, values, risks)


def added_scores(experiment: Experiment, outcome: int) -> dict[str, float]:
    return Judged(**experiment.judged).scores.get(str(outcome), {}) | {
        name: one["scores"][str(outcome)] for name, one in experiment.uploaded.items() if str(outcome) in one["scores"]
    }


def side_by_side(experiment: Experiment, contract: FrozenContract, budget: str) -> tuple[list[Quote], list[Column]]:
    """Return the risky quotes, and each system's summary."""
    example = example_of(contract)
    versions = [segmentation.version_id for segmentation in segmentations_by_id(contract.segmentations)]
    taken, key = Judged(**experiment.judged), contract.service.key
    pooled, verdicts = taken.sentences.get(key, {}), taken.lines.get(key, {})

    def quote(number: int) -> Quote:
        sentence, judged = example.contract.sentences[number], example.judgements.get(number)
        return Quote(
            sentence, versions[sentence.document], judged.classification if judged else pooled.get(str(number), "")
        )

    parts = {row.measure for row in experiment.results.rows if row.is_part} if experiment.results else set()
    measures = {
        name: title
        for name, title in (experiment.results.measures if experiment.results else {}).items()
        if name not in parts
    }
    by_span = {(versions[one.document], one.start): number for number, one in enumerate(example.contract.sentences)}

    def column(system: System, outcome: Outcome) -> Column:
        summary = outcome.summary
        sections = [(name, list(map(quote, own))) for name, own in summary.groups or [("", summary.sentences)]]
        is_extract = summary.sentences and not system.writes_plain_lines
        by_line = not is_extract or "faithfulness" in taken.scores.get(str(outcome.pk), {})
        lines = summary.text.split("\n") if summary.text and by_line else []
        nearest = [
            quote(by_span[span[0], span[1]]) if span else None for span in ([] if summary.sentences else summary.spans)
        ]
        values = service_values(outcome.confusion, outcome.values | added_scores(experiment, outcome.pk))
        scores = [(title, spell(values[name], style_of(name))) for name, title in measures.items() if name in values]
        written = [
            (line, near, verdicts.get(line, ""), source_of(line, rewrite) if rewrite else "")
            for line, near, rewrite in zip_longest(lines, nearest, summary.details.get(REWRITES, ()))
        ]
        words = scored_words(outcome.values, next(one for one in experiment.plan.budgets if str(one) == budget))
        cut_at = words if words < len(summary.text.split()) else None
        return Column(outcome, sections, written, scores, experiment.plan.runs(system), cut_at)

    found = experiment.outcomes.filter(contract=contract, summary__budget=budget, summary__seed=0)
    by_system = {outcome.summary.system: outcome for outcome in found.select_related("summary__model")}
    columns = [column(one, by_system[one.name]) for one in experiment.plan.systems if one.name in by_system]
    return list(map(quote, quoted(example))), columns
