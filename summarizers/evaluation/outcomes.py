"""Scoring one system's output for one service."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from summarizers.budget import Budget
from summarizers.evaluation.references import references
from summarizers.evaluation.results import TEXT_METRICS, measure
from summarizers.metrics.classification import Confusion, confusion
from summarizers.metrics.scorer import Scorer
from summarizers.types import Example, Scores


@dataclass(frozen=True)
class Outcome:
    """`values` are keyed by `measure`, and lack whatever the service has no reference for."""

    system: str
    budget: str
    seed: int
    service: str
    confusion: Confusion
    values: dict[str, float]


@dataclass(frozen=True)
class Ranking:
    """A risk model's probabilities for one service, and the threshold that it would flag at."""

    source: str
    seed: int
    service: str
    risk: Scores
    threshold: float


def score_summary(
    text: str, chosen: Sequence[int], example: Example, budget: Budget, scorer: Scorer
) -> tuple[Confusion, dict[str, float]]:
    """ROUGE moves with length, so under a word budget a longer text is cut at it first."""
    length = len(text.split())
    room = budget.room(example.contract)
    overran = (length if budget.unit == "words" else len(text.splitlines())) > room
    if overran and budget.unit == "words":
        text = text[: [word.end() for word in re.finditer(r"\S+", text)][room - 1]]
    values = {"words": float(length), "overran": float(overran)}
    for name, reference in references(example).items():
        scores = scorer.score(text, reference)
        for metric in TEXT_METRICS:
            values[measure(metric, name)] = scores.meteor if metric == "meteor" else scores.rouge[metric].f
    if cases := {case for judged in example.judgements.values() for case in judged.risky_cases}:
        hit = {
            case for number in chosen if number in example.judgements for case in example.judgements[number].risky_cases
        }
        values["case_coverage"] = len(hit) / len(cases)
    selected = np.zeros_like(example.risky)
    selected[list(chosen)] = True
    return confusion(selected, example.risky), values
