"""This module judges a risk model on every sentence: its ranking, its calibration and its plain lines."""

import sys

import numpy as np

from summarizers.evaluation.breakdowns import risks_found
from summarizers.evaluation.outcomes import Ranking
from summarizers.evaluation.ranked import RankedSentences
from summarizers.metrics.classification import Confusion, confusion, pooled, ratio
from summarizers.stats.resamples import Resamples
from summarizers.systems.reading import Verdicts, show
from summarizers.types import Example, Scores


class ModelRun:
    """A run of a risk model is taken in a service at a time. `risks` has those that it flagged in each."""

    def __init__(self) -> None:
        self.sentences, self.risks = RankedSentences(), list[tuple[str, ...]]()
        self._confusions: list[Confusion] = []
        self._lines: list[tuple[int, int, int, int]] = []
        self._known_cases, self._labelled_cases = set[str](), set[str]()

    def add(self, ranking: Ranking, example: Example) -> None:
        risk = ranking.verdicts.table["risk"]
        # By the threshold alone: a case head, which only some experiments train, also marks promises weak.
        flagged = risk >= ranking.threshold
        self.sentences.add(risk, example.risky)
        self.risks.append(tuple(map(sys.intern, risks_found(np.flatnonzero(flagged).tolist(), example))))
        self._confusions.append(confusion(flagged, example.risky))
        self._lines.append(_line_counts(ranking.verdicts, example))
        self._known_cases.update(case.key for case in ranking.verdicts.cases)
        self._labelled_cases |= example.risky_cases

    def metrics(self, weights: Resamples) -> dict[str, Scores]:
        """Each metric has a value under every row of the bootstrap's weights."""
        values = pooled(self._confusions, weights)
        values["average_precision"] = self.sentences.average_precision(weights.blocks())
        # Lines can be checked only against labels that name the same cases.
        if self._known_cases & self._labelled_cases:
            right, checked, with_line, risky = (weights @ np.array(self._lines, dtype=float)).T
            values |= {"line_accuracy": ratio(right, checked), "line_coverage": ratio(with_line, risky)}
        return values


def _line_counts(verdicts: Verdicts, example: Example) -> tuple[int, int, int, int]:
    """Only the lines that the reader shows are counted."""
    shown = show(example.contract, example.judgements, verdicts) if verdicts.cases else []
    lines = {one.number: one.case for one in shown if one.line}
    checked = [case.key in truth for at, case in lines.items() if case and (truth := example.judgements[at].cases)]
    return sum(checked), len(checked), int(example.risky[list(lines)].sum()), int(example.risky.sum())
