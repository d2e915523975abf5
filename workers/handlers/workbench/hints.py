"""What a project's model makes of each item, in the project's own classes and cases."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import contract_of
from annotations.inference.models import RiskModel
from annotations.workbench.models import Project
from annotations.workbench.schemes import case_keys
from summarizers.suggesters.base import Suggestion
from summarizers.suggesters.learnt import of_risk
from summarizers.suggesters.registry import DEFAULT
from summarizers.systems.reading import Verdicts, show
from summarizers.systems.risk.readability import foreign_sentences
from summarizers.types import Case, Contract
from workers.cache import loaded

TOP_CASES = 3
# A scheme may lack some of the model's cases, so a few more are asked for.
CANDIDATES = 8


class Hints:
    def __init__(self, project: Project, model: RiskModel) -> None:
        self._model, self._suggests = model, project.suggester == DEFAULT
        self.cases = [Case(**case) for case in project.guide.scheme.cases]
        self._by_key, self._keys = {case.key: case for case in self.cases}, case_keys(self.cases)

    def on(self, parts: Sequence[Segmentation]) -> list[list[dict[str, Any]]]:
        """Return the fields of an item for each sentence of each part."""
        contract, threshold = contract_of(parts), self._model.card.threshold
        verdicts, hints = Verdicts.of(loaded(self._model).assess(contract)), []
        for shown, cases, is_foreign in zip(
            show(contract, range(len(contract.sentences)), verdicts),
            self.top(contract),
            foreign_sentences(self._model.card, contract),
            strict=True,
        ):
            risk = shown.risk or 0
            sure = self._keys.get(shown.case.key, "") if shown.case and not shown.sentence.is_signpost else ""
            suggestion = of_risk(self._by_key.get(sure), is_risky=shown.is_flagged) if self._suggests else None
            if not shown.is_flagged and risk >= threshold:  # A heading or a promise, whatever it scores.
                risk = threshold / 2
            if is_foreign:
                risk, sure, cases, suggestion = threshold / 2, "", [], None
            hints.append(
                {"prior": risk, "risk": risk, "sure_case": sure, "cases": cases, "suggestion": stored(suggestion)}
            )
        rest = iter(hints)
        return [list(islice(rest, part.sentences)) for part in parts]

    def top(self, contract: Contract) -> list[list[str]]:
        head = loaded(self._model).case_head
        likeliest = head.likeliest(contract, CANDIDATES) if head else [[] for _ in contract.sentences]
        return [[self._keys[case.key] for case in row if case.key in self._keys][:TOP_CASES] for row in likeliest]


def stored(suggestion: Suggestion | None) -> dict[str, Any] | None:
    return suggestion and {"classes": list(suggestion.classes), "case": suggestion.case}
