from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract
from annotations.datasets.snapshots import example_of
from annotations.experiments.models import Experiment, Outcome
from summarizers.evaluation.references import quoted
from summarizers.evaluation.results import MEASURES
from summarizers.evaluation.tables import spell
from summarizers.metrics.classification import Confusion
from summarizers.types import Sentence


@dataclass(frozen=True)
class Quote:
    sentence: Sentence
    version: int
    classification: str


@dataclass(frozen=True)
class Column:
    """One system's summary of one service, from its first seed."""

    outcome: Outcome
    quotes: list[Quote]
    scores: list[tuple[str, str]]
    runs: int

    @property
    def written(self) -> list[str]:
        """Its lines, if they are not just its sentences."""
        lines = self.outcome.summary.text.splitlines()
        return [] if lines == [quote.sentence.text for quote in self.quotes] else lines


def service_values(confusion: list[int], values: dict[str, float]) -> dict[str, float]:
    """A summary's stored scores, with its own precision and recall where those are defined."""
    hits, false_alarms, misses, _ = Confusion(*confusion or (0, 0, 0, 0))
    shares = {"precision": hits + false_alarms, "recall": hits + misses}
    return values | {name: hits / whole for name, whole in shares.items() if whole}


def by_service(experiment: Experiment, budget: str, measure: str) -> dict[tuple[int, str], dict[str, float]]:
    """One measure for each contract (its id and name) and system, averaged over seeds."""
    runs: dict[tuple[int, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    columns = ("contract", "contract__service__name", "summary__system", "confusion", "values")
    for contract, name, system, confusion, values in experiment.outcomes.filter(summary__budget=budget).values_list(
        *columns
    ):
        if (value := service_values(confusion, values).get(measure)) is not None:
            runs[contract, name][system].append(value)
    return {key: {system: fmean(values) for system, values in systems.items()} for key, systems in runs.items()}


def side_by_side(experiment: Experiment, contract: FrozenContract, budget: str) -> tuple[list[Quote], list[Column]]:
    """The risky quotes, and each system's summary."""
    example = example_of(contract)
    versions = [segmentation.version_id for segmentation in segmentations_by_id(contract.segmentations)]

    def quote(number: int) -> Quote:
        sentence, judged = example.contract.sentences[number], example.judgements.get(number)
        return Quote(sentence, versions[sentence.document], judged.classification if judged else "")

    outcomes = experiment.outcomes.filter(contract=contract, summary__budget=budget, summary__seed=0)
    by_system = {outcome.summary.system: outcome for outcome in outcomes.select_related("summary__model")}
    columns = []
    for system in experiment.plan.systems:
        if outcome := by_system.get(system.name):
            values = service_values(outcome.confusion, outcome.values)
            scores = [(title, spell(name, values[name])) for name, title in MEASURES.items() if name in values]
            columns.append(
                Column(outcome, list(map(quote, outcome.summary.sentences)), scores, experiment.plan.runs(system))
            )
    return list(map(quote, quoted(example))), columns
