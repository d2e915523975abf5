from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, Self

# Why a chat endpoint ends a reply that the model had not finished.
CUT_SHORT = ("length", "content_filter")
INCOMPLETE = "The endpoint cut short or filtered its reply, so this summary is incomplete."
CLIPPED = "The model did not shorten the policy's parts as it was asked, so the ends of their summaries were dropped."
NARROWED = "The endpoint could not take the whole policy at once, so it was summarised in parts."
# In a rewriter's details: for each line, its kind, its clause and how surely that entails it.
REWRITES = "rewrites"


def is_incomplete(details: Mapping[str, Any]) -> bool:
    return any(exchange["ending"] in CUT_SHORT for exchange in details.get("exchanges", ()))


def warnings_in(details: Mapping[str, Any]) -> list[str]:
    """Return what whoever reads a summary must be told of its making."""
    found = {INCOMPLETE: is_incomplete(details), CLIPPED: details.get("clipped"), NARROWED: details.get("narrowed_to")}
    return [warning for warning, is_so in found.items() if is_so]


@dataclass(frozen=True)
class Output:
    """An output that was not extracted has no `sentences`. It may name its `cases` instead, or have the `nearest`
    sentence of the source for each line. `details` are whatever else is needed to trace it, as JSON.
    """

    lines: list[str]
    sentences: list[int] | None
    cases: tuple[str, ...] | None = None
    nearest: list[int | None] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    # The sentences that are listed as usual terms, outside the budget. It is None if the system lists none.
    usual: list[int] | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def cut(self, words: int) -> Self:
        """Return its first words. A sentence that is cut short still counts as chosen."""
        lines = []
        for line in self.lines:
            if words > 0:
                lines.append(line if len(line.split()) <= words else " ".join(line.split()[:words]))
            words -= len(line.split())
        one_for_each = self.sentences is not None and len(self.sentences) == len(self.lines)
        sentences = self.sentences[: len(lines)] if self.sentences and one_for_each else self.sentences
        return replace(self, lines=lines, sentences=sentences, nearest=self.nearest[: len(lines)])

    def thinned(self, words: int, chance: Random) -> Self:
        """Return an extract with that many words. What goes is chosen at random, where `cut` would favour the
        opening.
        """
        drawn = chance.sample(list(zip(self.sentences or (), self.lines, strict=True)), len(self.lines))
        cut = replace(self, lines=[line for _, line in drawn]).cut(words)
        kept = sorted((number, line) for (number, _), line in zip(drawn, cut.lines, strict=False))
        return replace(self, lines=[line for _, line in kept], sentences=[number for number, _ in kept])
