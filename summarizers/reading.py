"""What is shown of a summary or a classification, in the terminal, on a page and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from summarizers.types import Contract, Scores, Sentence

NOTHING_STOOD_OUT = "Nothing stood out: no sentence reaches the model's threshold. That does not make the policy safe."
NOT_ENGLISH = "does not look like English, and the model reads English only, so its scores mean little here."
DISCLAIMER = "This is a model's reading, not legal advice. It misses risks, and flags some sentences wrongly."


@dataclass(frozen=True)
class Shown:
    """A sentence with a model's verdict. A `weak` one is under the threshold, and is never presented as a risk."""

    number: int
    sentence: Sentence
    risk: float | None = None
    weak: bool = False

    @property
    def is_flagged(self) -> bool:
        return self.risk is not None and not self.weak and not self.sentence.is_signpost

    @property
    def percent(self) -> int:
        return round(100 * (self.risk or 0))

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.sentence.text,
            "start": self.sentence.start,
            "end": self.sentence.end,
            "lead_in": self.sentence.lead_in,
            "risk": self.risk,
            "weak": self.weak,
            "case": None,
            "classification": None,
            "topic": None,
            "plain": None,
            "categories": [],
        }


def show(contract: Contract, numbers: Sequence[int], risk: Scores | None = None, threshold: float = 0) -> list[Shown]:
    if risk is None:
        return [Shown(number, contract.sentences[number]) for number in numbers]
    return [
        Shown(number, contract.sentences[number], float(risk[number]), bool(risk[number] < threshold))
        for number in numbers
    ]
