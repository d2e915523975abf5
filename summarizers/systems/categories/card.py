import json
from dataclasses import asdict, dataclass, field
from typing import Self

from summarizers.documents.languages import named
from summarizers.entries import Value


@dataclass(frozen=True)
class Figure:
    """A figure is measured on data that was held out of training. `ci` is a 95% interval, or empty."""

    name: str
    value: float
    ci: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class PracticeCard:
    """`trained_on` and `measured_on` are phrases. A matcher has no snapshot, services, categories or languages."""

    method: str
    options: dict[str, Value]
    seed: int
    dataset: str
    trained_on: str
    credit: str
    losses: list[float]
    measured_on: str
    figures: list[Figure]
    snapshot: str = ""
    services: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    # What its network computed in while it was trained, if that was recorded.
    precision: str = ""

    @property
    def is_neural(self) -> bool:
        return bool(self.options.get("encoder") or self.options.get("model"))

    @property
    def language_names(self) -> str:
        return named(self.languages)

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**(fields | {"figures": [Figure(**figure) for figure in fields["figures"]]}))
