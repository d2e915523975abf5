"""A suggester proposes labels, which annotators accept or correct. Every one follows this protocol."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from summarizers.errors import BadInput
from summarizers.types import Case


@dataclass(frozen=True)
class Guide:
    """A guide is what a project tells its annotators. Each example is a class, a sentence and a reason."""

    title: str
    classes: Sequence[str]
    multi_label: bool = False
    cases: Sequence[Case] = ()
    guidelines: str = ""
    examples: Sequence[Sequence[str]] = ()


class Prior(NamedTuple):
    """This is what the project's risk model made of a sentence. It names a `case` only if it is sure."""

    risk: float
    threshold: float
    case: str = ""


class InContext(NamedTuple):
    """A sentence or a segment has its resolved `classes` once it is labelled, unless it is kept for testing."""

    text: str
    service: str = ""
    classes: Sequence[str] = ()
    prior: Prior | None = None


class Suggestion(NamedTuple):
    """The `chance` orders the queue. It is the chance of risk, or in other schemes that of the class most in doubt."""

    classes: Sequence[str]
    case: str = ""
    chance: float | None = None
    threshold: float = 0.5


class Suggester(Protocol):
    def suggest(self, sentences: Iterable[InContext], guide: Guide) -> Iterable[Suggestion | None]:
        """It gets all of a project's sentences in document order, and gives None where it has nothing to say.

        They come from disk, and can be read any number of times.
        """
        ...


def check_suggestions(suggestions: Sequence[Suggestion | None], guide: Guide, name: str) -> None:
    """An annotator accepts a suggestion with one key, so each must be a label that the project allows."""
    cases = {"", *(case.key for case in guide.cases)}
    for one in filter(None, suggestions):
        fits = 0 < len(one.classes) <= (len(guide.classes) if guide.multi_label else 1)
        if not (fits and set(one.classes) <= set(guide.classes) and one.case in cases and 0 <= (one.chance or 0) <= 1):
            raise BadInput(f"{name} gave {one!r:.200}, which does not fit this project's classes and cases.")
