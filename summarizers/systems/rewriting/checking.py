"""A rewrite is shown only if its clause entails it."""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from summarizers import extras

# Higher than the metric's half: a quote in place of a true line costs little, and a false line much.
ENTAILED_FROM = 0.8
NUMBER = re.compile(r"\d+")

Kind = Literal["rewrite", "case", "quote"]


class Line(NamedTuple):
    """A line is the model's `rewrite`, its `case`'s line, or a `quote`, which needs no `entailment`."""

    text: str
    kind: Kind
    entailment: float | None = None


def checker_named(name: str) -> Any:
    return extras.load("summarizers.encoders.entailment:entailer")(name)


def first_entailed(clause: str, candidates: Iterable[Line], checker: str) -> Line | None:
    """Entailment models are careless with numbers, so each must also be in the clause."""
    numbers = set(NUMBER.findall(clause))
    for line in (one for one in candidates if numbers.issuperset(NUMBER.findall(one.text))):
        (probability,) = checker_named(checker).entailment([(clause, line.text)])
        if probability >= ENTAILED_FROM:
            return line._replace(entailment=probability)
    return None
