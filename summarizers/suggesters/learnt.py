"""`learnt` corrects the project's risk model by the labels so far. In other schemes it learns from those alone."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress

import numpy as np

from summarizers.suggesters.adapting import Adapter
from summarizers.suggesters.base import Guide, InContext, Prior, Suggestion
from summarizers.types import RISKY, Case


class Learnt:
    def suggest(self, sentences: Iterable[InContext], guide: Guide) -> Iterable[Suggestion | None]:
        read = {number: one._replace(text="") for number, one in enumerate(sentences) if one.classes}
        if first := next(_priors(sentences), None):
            return _risks(sentences, read, first.threshold, guide)
        return _classes(sentences, read, guide) if read else (None for _ in sentences)


def of_risk(case: Case | None, *, is_risky: bool) -> Suggestion:
    """The model's case is suggested only while it is on the same side as the verdict."""
    if case and case.classification and case.is_risky == is_risky:
        return Suggestion([case.classification], case.key)
    return Suggestion(["bad" if is_risky else "neutral"])


def _priors(sentences: Iterable[InContext]) -> Iterator[Prior]:
    return (one.prior for one in sentences if one.prior)


def _risks(
    sentences: Iterable[InContext], read: Mapping[int, InContext], threshold: float, guide: Guide
) -> Iterator[Suggestion]:
    chances: Iterable[float] = (prior.risk for prior in _priors(sentences))
    if read:
        risky = np.array([one.classes[0] in RISKY for one in read.values()])
        of_read = np.array([prior.risk for prior in _priors(read.values())])
        adapter = Adapter(one.text for one in sentences)
        risks, threshold = adapter.risk(chances, threshold, np.array(list(read)), of_read, risky)
        chances = (chance for some in risks for chance in some.tolist())
    cases = {case.key: case for case in guide.cases}
    for prior, chance in zip(_priors(sentences), chances, strict=True):
        yield of_risk(cases.get(prior.case), is_risky=chance >= threshold)._replace(chance=chance, threshold=threshold)


def _classes(sentences: Iterable[InContext], read: Mapping[int, InContext], guide: Guide) -> Iterator[Suggestion]:
    chosen = np.array([[name in one.classes for name in guide.classes] for one in read.values()])
    for chances in Adapter(one.text for one in sentences).classes(np.array(list(read)), chosen):
        suggested, rows = (chances >= 0.5) & guide.multi_label, np.arange(len(chances))
        suggested[rows, chances.argmax(axis=1)] = True
        doubts = chances[rows, np.abs(chances - 0.5).argmin(axis=1)].tolist()
        for row, doubt in zip(suggested, doubts, strict=True):
            yield Suggestion(list(compress(guide.classes, row)), chance=doubt)
