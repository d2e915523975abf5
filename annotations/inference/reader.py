"""Everything that the reader page shows, from what the scoring job stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

from django.http import QueryDict

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import contract_of
from annotations.inference.layout import lines_of
from annotations.inference.models import RiskModel, ScoreSet
from summarizers import reading
from summarizers.catalog import DEFAULT_SELECTION

LONGEST = 20
USUAL_LENGTH = 6
MODES = {"rf": "Risk", "cf": "Coverage"}


@dataclass(frozen=True)
class View:
    """The part of the page that its address keeps."""

    mode: str
    length: int

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        mode, length = query.get("mode", ""), query.get("length", "")
        asked = int(length) if length.isascii() and length.isdigit() and len(length) < 6 else USUAL_LENGTH
        return cls(mode if mode in MODES else DEFAULT_SELECTION, max(1, min(LONGEST, asked)))


def reader_context(
    segmentations: Sequence[Segmentation], model: RiskModel, scores: ScoreSet | None, view: View
) -> dict[str, Any]:
    contract = contract_of(segmentations)
    numbers = range(len(contract.sentences))
    shown = reading.show(contract, numbers, scores.risk if scores else None, model.card.threshold)
    by_document = groupby(shown, key=lambda one: one.sentence.document)
    versions = [segmentation.version for segmentation in segmentations]
    context: dict[str, Any] = {
        "documents": [(versions[at], list(lines_of(contract.documents[at], list(own)))) for at, own in by_document],
        "words": sum(version.words for version in versions),
        "sentences": len(shown),
        "foreign": [version for version in versions if model.card.language == "en" and not version.english],
        "model": model,
        "view": view,
        "wording": reading,
    }
    if scores:
        selections = {mode: scores.selections[mode] for mode in MODES}
        chosen = set(selections[view.mode][view.length - 1])
        offered = {number for lengths in selections.values() for summary in lengths for number in summary}
        candidates = sorted((shown[number] for number in offered), key=lambda one: (-(one.risk or 0), one.number))
        cards = [(one, versions[one.sentence.document]) for one in candidates]
        context |= {
            "selections": selections,
            "chosen": chosen,
            "risks": [card for card in cards if not card[0].weak],
            "weak": [card for card in cards if card[0].weak],
            "any_weak_chosen": any(shown[number].weak for number in chosen),
            "flagged": sum(one.is_flagged for one in shown),
            "modes": MODES,
            "longest": LONGEST,
        }
    return context
