"""What a trained model says about itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from safetensors import safe_open

from summarizers.catalog import Value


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
    credit: str
    language: str

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return cls(**json.loads(text))

    @classmethod
    def of_file(cls, path: Path) -> Self:
        """Read a model file's card and none of its weights."""
        with safe_open(path, "numpy") as file:
            return cls.from_json(file.get_tensor("card").tobytes())
