import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from safetensors import safe_open

from summarizers.documents.languages import named
from summarizers.entries import Value
from summarizers.systems.registry import SUBJECTS
from summarizers.types import Case


@dataclass(frozen=True)
class Card:
    method: str
    options: dict[str, Value]
    seed: int
    dataset: str
    snapshot: str
    services: list[str]
    sentences: int
    risky_sentences: int
    threshold: float
    alpha: float
    held_out_average_precision: float | None
    losses: list[float]
    credit: str
    language: str
    cases: list[Case]
    # What its encoder computed in while it was trained, if that was recorded.
    precision: str = ""

    @property
    def is_neural(self) -> bool:
        return bool(self.options.get("encoder"))

    @property
    def names_subjects(self) -> bool:
        """Its lines say what a quote is about, and claim nothing."""
        return self.method == SUBJECTS.name

    @property
    def languages(self) -> list[str]:
        """Return the codes of those that it reads. A card that names none rules none out."""
        return self.language.split()

    @property
    def language_names(self) -> str:
        return named(self.languages)

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        fields = json.loads(text)
        if len(fields["services"]) == 1:  # Nothing can have been held out, whatever the file says.
            fields["held_out_average_precision"] = None
        return cls(**(fields | {"cases": [Case(**case) for case in fields["cases"]]}))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        """Read a model file's card and none of its weights."""
        with safe_open(path, "numpy") as file:
            return cls.from_json(file.get_tensor("card").tobytes())
