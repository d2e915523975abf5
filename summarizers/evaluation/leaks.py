"""The leak guard sees that no model is tested on a service that it was trained on."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

from summarizers.corpora.overlap import Hashes, Holders, fingerprints, phrases, resembles
from summarizers.errors import BadInput, listed
from summarizers.io.names import key_of
from summarizers.systems.rewriting.leaks import bare_phrases, overlaps_with
from summarizers.types import Contract, Example

# What one corpus adds to a service's name and another leaves off.
DECORATION = re.compile(r"^www-|-(?:com|org|net|io|inc|llc|ltd|services)$|-")
NEARLY_THE_SAME = 0.85
# A longer text is a policy, and all policies share a stock clause or two.
LONGEST_CLAUSE_PHRASES = 1000


@dataclass(frozen=True)
class Known:
    """A model knows the services that it was trained on by their keys, and by a fingerprint of each document.

    `strangers` were declared, and are none of the services at hand. A rewriter also knows the `clauses` that it
    learnt, and its fingerprints ignore punctuation.
    """

    services: Collection[str]
    documents: Sequence[Sequence[int]]
    strangers: Sequence[str] = ()
    clauses: Sequence[Hashes] = ()

    @classmethod
    def declared(cls, said: Collection[str], names: Mapping[str, str]) -> Self:
        """Someone may give a service by its key or its name, or misspell it. `names` has those at hand, by key."""
        spellings = {key: {_bare(key), _bare(key_of(name))} for key, name in names.items()}
        at_hand = set().union(*spellings.values())
        meant = {one: _likeliest(_bare(one), at_hand) for one in said}
        wanted = set(meant.values())
        named = [key for key in names if spellings[key] & wanted]
        return cls([*said, *named], [], sorted(one for one in said if meant[one] is None))

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Self:
        services, documents = [], list[Sequence[int]]()
        for one in examples:
            services.append(one.service)
            documents += (array("q", codes) for codes in fingerprints(one.contract))
        return cls(services, documents)


@dataclass(frozen=True)
class Guarded:
    left_out: frozenset[str]
    warnings: list[str]


def seen_in_training(known: Known, examples: Iterable[Example]) -> set[str]:
    """A service was seen if the model met it by name or by text, or met another of its group."""
    is_named, holders = is_named_in(known.services), Holders(known.documents)
    is_learnt = overlaps_with(known.clauses)

    def was_seen(example: Example) -> bool:
        if is_named(example.service):
            return True
        documents = example.contract.documents
        texts = [bare_phrases(one.text) if known.clauses else phrases(Contract((one,))) for one in documents]
        if any(is_learnt(hashes) for hashes in texts if known.clauses and len(hashes) <= LONGEST_CLAUSE_PHRASES):
            return True
        return any(resembles(hashes, known.documents[at]) for hashes in texts for at in holders.of_any(hashes))

    group_of, seen = {}, set()
    for example in examples:
        group_of[example.service] = group = example.group or example.service
        if group not in seen and was_seen(example):
            seen.add(group)
    return {service for service, group in group_of.items() if group in seen}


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
    warnings += [
        f"Leak guard: {name} declares services that are not in this dataset: {listed(known.strangers)}."
        for name, known in models.items()
        if known.strangers
    ]
    return Guarded(left_out, warnings)


def is_named_in(known: Collection[str]) -> Callable[[str], bool]:
    names = set(map(_bare, known))
    return lambda key: _bare(key) in names


def _likeliest(name: str, at_hand: Collection[str]) -> str | None:
    """Leaving out a service that was not meant costs little, and testing one that was is a leak."""
    if name in at_hand:
        return name
    alike = [one for one in at_hand if re.sub(r"\D", "", one) == re.sub(r"\D", "", name)]
    return next(iter(get_close_matches(name, alike, n=1, cutoff=NEARLY_THE_SAME)), None)


def _bare(key: str) -> str:
    return DECORATION.sub("", key)
