"""A trained model with its card, and the one file that holds both. Loading it runs no code."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from summarizers.catalog import RISK_MODELS, System
from summarizers.corpora.overlap import fingerprint
from summarizers.errors import BadInput
from summarizers.risk import shipped
from summarizers.risk.card import Card
from summarizers.risk.protocol import RiskModel
from summarizers.text.words import looks_english
from summarizers.types import Example, Progress

FORMAT = 1


@dataclass(frozen=True)
class Provenance:
    dataset: str
    snapshot: str
    credit: str = ""


@dataclass(frozen=True)
class Trained:
    """`fingerprints` let the leak guard recognise each training service under another name."""

    model: RiskModel
    card: Card
    fingerprints: list[list[int]]

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                "format": np.array([FORMAT]),
                "card": np.frombuffer(self.card.to_json().encode(), dtype=np.uint8),
                "fingerprints": np.array([code for codes in self.fingerprints for code in codes], dtype=np.int64),
                "fingerprint_ends": np.cumsum([len(codes) for codes in self.fingerprints]),
                **{f"model.{name}": np.ascontiguousarray(array) for name, array in self.model.to_arrays().items()},
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        try:
            arrays = safetensors.numpy.load(data)
            if arrays["format"][0] > FORMAT:
                raise BadInput(f"{name} was made by a newer PrivSum. Upgrade to open it.")
            card = Card.from_json(arrays["card"].tobytes())
            own = {key.removeprefix("model."): array for key, array in arrays.items() if key.startswith("model.")}
            fingerprints = np.split(arrays["fingerprints"], arrays["fingerprint_ends"][:-1])
            return cls(
                RISK_MODELS[card.method].load().from_arrays(own), card, [codes.tolist() for codes in fingerprints]
            )
        except (SafetensorError, KeyError, IndexError, TypeError, ValueError):
            raise BadInput(f"{name} is damaged or is not a PrivSum model. Export or train it again.") from None


def train(
    system: System, examples: Sequence[Example], provenance: Provenance, *, seed: int, progress: Progress
) -> Trained:
    method = system.method
    if method is None:
        raise ValueError(f"{system.name} has no model to train")
    settings = method.settings(system.options)
    model: RiskModel = method.load().train(examples, seed=seed, progress=progress, **settings)
    english = [looks_english(document.text) for example in examples for document in example.contract.documents]
    card = Card(
        method=method.name,
        options=settings,
        seed=seed,
        dataset=provenance.dataset,
        snapshot=provenance.snapshot,
        services=[example.service for example in examples],
        sentences=sum(len(example.risky) for example in examples),
        risky_sentences=sum(int(example.risky.sum()) for example in examples),
        threshold=model.thresholds.flag,
        alpha=model.thresholds.alpha,
        credit=provenance.credit,
        language="en" if sum(english) >= 0.9 * len(english) else "",
    )
    return Trained(model, card, [fingerprint(example.contract) for example in examples])


@cache
def default() -> Trained:
    return Trained.from_bytes(shipped.PATH.read_bytes(), shipped.PATH.name)
