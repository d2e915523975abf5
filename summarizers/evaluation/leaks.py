"""The leak guard: no model is tested on a service that it was trained on."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from summarizers.corpora.overlap import Holders, fingerprints, phrases, resembles
from summarizers.errors import BadInput
from summarizers.types import Contract, Example

# What one corpus adds to a service's name and another leaves off.
DECORATION = re.compile(r"^www-|-(?:com|org|net|io|inc|llc|ltd|services)$|-")


@dataclass(frozen=True)
class Known:
    """What a model was trained on: services by key, and a fingerprint of each document."""

    services: Collection[str]
    documents: Sequence[Sequence[int]]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        return cls(
            [one.service for one in examples], [codes for one in examples for codes in fingerprints(one.contract)]
        )


@dataclass(frozen=True)
class Guarded:
    left_out: frozenset[str]
    warnings: list[str]


def seen_in_training(known: Known, examples: Sequence[Example]) -> set[str]:
    """The services that the model met by name or by text, and any that share a group with one."""
    names = {DECORATION.sub("", service) for service in known.services}
    holders = Holders(known.documents)

    def was_seen(example: Example) -> bool:
        if DECORATION.sub("", example.service) in names:
            return True
        texts = (phrases(Contract((document,))) for document in example.contract.documents)
        return any(resembles(hashes, known.documents[at]) for hashes in texts for at in holders.candidates(hashes, 1))

    groups = {example.group or example.service for example in examples if was_seen(example)}
    return {example.service for example in examples if (example.group or example.service) in groups}


def guard(models: Mapping[str, Known], examples: Sequence[Example]) -> Guarded:
    """Leaked services are left out for every system, so that all are compared on the same ones."""
    seen = {name: seen_in_training(known, examples) for name, known in models.items()}
    left_out = frozenset().union(*seen.values())
    if len(left_out) == len(examples):
        raise BadInput(
            f"The leak guard refused this run: {' and '.join(name for name in seen if seen[name])} was trained on all "
            f"{len(examples)} of these services, so nothing is left to test it on. Use another dataset, or a system "
            "that is trained anew for each fold, such as tfidf-rf."
        )
    warnings = [
        f"Leak guard: {name} was trained on {len(services)} of these services, or on nearly the same text. They were "
        f"left out of the test for every system: {', '.join(sorted(services))}."
        for name, services in seen.items()
        if services
    ]
    return Guarded(left_out, warnings)
