"""This summarizer lets an extractive one choose the clauses, and says each in plain English."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Self

from summarizers.systems.base import Context, Summarizer
from summarizers.systems.budget import Budget
from summarizers.systems.building import build
from summarizers.systems.output import REWRITES, Output
from summarizers.systems.reading import Verdicts, show
from summarizers.systems.rewriting.pairs import passage
from summarizers.systems.rewriting.training import Line, TrainedRewriter
from summarizers.systems.system import parse_system
from summarizers.types import Contract


@dataclass
class Rewriting(Summarizer):
    chooser: Summarizer
    rewriter: TrainedRewriter

    @classmethod
    def alone(cls, rewriter: TrainedRewriter) -> Self:
        """Without a risk model, TextRank chooses."""
        return cls(build(parse_system("textrank")), rewriter)

    def __post_init__(self) -> None:
        self.signature = self.rewriter.signature

    def summarize(self, contract: Contract, budget: Budget, context: Context) -> Output:
        extract = self.chooser.summarize(contract, budget, context)
        verdicts = Verdicts.of(context.assessment) if context.assessment else None
        chosen, whole = show(contract, extract.sentences or [], verdicts), self._whole(contract, budget, context)
        lines: list[str] = []
        sources: list[int | None] = []
        details = []
        for one, extracted in zip(chosen, extract.lines, strict=True):
            context.progress(len(lines) / len(chosen), "Rewriting")
            sentence = passage(contract, [one.number])
            # In a text without capitals, every sentence would pass for the rest of the one before.
            clause = sentence if one.document.text.islower() else " ".join(one.clause.text.split())
            numbers = range(len(contract.sentences)) if whole else [one.number]
            parts = [passage(contract, [number]) for number in numbers] if whole else [clause]
            fits = partial(_fits, lines, len(extracted.split()) if budget.unit == "words" else inf)
            if line := self.rewriter.line_for(whole or clause, parts, one.line, fits):
                number, clause = numbers[line.part], parts[line.part]
            else:  # The quote is what the chooser paid for, with any lead-in.
                number, line = one.number, Line(sentence if extracted == one.sentence.text else clause, "quote")
            lines.append(line.text)
            sources.append(number)
            details.append({"kind": line.kind, "entailment": line.entailment, "clause": clause})
        return Output(lines, None, nearest=sources, details={REWRITES: details}, usual=extract.usual)

    def _whole(self, contract: Contract, budget: Budget, context: Context) -> str:
        """A short text that is to become one sentence is read whole, unless a risk model chose that sentence."""
        if context.assessment or budget.unit == "words" or budget.room(contract) > 1:
            return ""
        text = passage(contract, range(len(contract.sentences)))
        return text if self.rewriter.can_read(text) else ""


def _fits(earlier: Sequence[str], most_words: float, line: str) -> bool:
    return line not in earlier and len(line.split()) <= most_words
