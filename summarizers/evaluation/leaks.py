"""The leak guard: no model is tested on a service that it was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from summarizers.corpora.overlap import phrases, resembles
from summarizers.errors import BadInput
from summarizers.risk.trained import Trained
from summarizers.types import Example


@dataclass(frozen=True)
class Guarded:
    left_out: frozenset[str]
    warnings: list[str]


def seen_in_training(model: Trained, examples: Sequence[Example]) -> set[str]:
    """The services that the model met by name or by text, and any that share a group with one."""
    names = set(model.card.services)

    def was_seen(example: Example) -> bool:
        if example.service in names:
            return True
        hashes = phrases(example.contract)
        return any(resembles(hashes, known) for known in model.fingerprints)

    groups = {example.group or example.service for example in examples if was_seen(example)}
    return {example.service for example in examples if (example.group or example.service) in groups}


def guard(models: Mapping[str, Trained], examples: Sequence[Example]) -> Guarded:
    """Leaked services are left out for every system, so that all are compared on the same ones."""
    seen = {name: seen_in_training(model, examples) for name, model in models.items()}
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
