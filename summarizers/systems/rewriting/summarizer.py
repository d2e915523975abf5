"""This summarizer lets an extractive one choose the clauses, and says each in plain English."""

from dataclasses import dataclass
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

    def summarize(self, contract: Contract, budget: Budget, context: Context) -> Output:
        extract = self.chooser.summarize(contract, budget, context)
        verdicts = Verdicts.of(context.assessment) if context.assessment else None
        chosen = show(contract, extract.sentences or [], verdicts)
        whole, details, sources = self._whole(contract, budget, context), {}, []
        for done, one in enumerate(chosen):
            context.progress(done / len(chosen), "Rewriting")
            # In a text without capitals, every sentence would pass for the rest of the one before.
            quote = one.sentence.text if one.document.text.islower() else " ".join(one.clause.text.split())
            numbers = range(len(contract.sentences)) if whole else [one.number]
            parts = [passage(contract, [number]) for number in numbers] if whole else [quote]
            line = self.rewriter.line_for(
                whole or quote, parts, one.line, one.sentence.words if budget.unit == "words" else inf
            )
            number, clause = (numbers[line.part], parts[line.part]) if line else (one.number, quote)
            line = line or Line(quote, "quote")
            if line.text not in details:
                details[line.text] = {"kind": line.kind, "entailment": line.entailment, "clause": clause}
                sources.append(number)
        rewrites = {REWRITES: list(details.values())}
        return Output(list(details), None, nearest=list(sources), details=rewrites, usual=extract.usual)

    def _whole(self, contract: Contract, budget: Budget, context: Context) -> str:
        """A short text that is to become one sentence is read whole, unless a risk model chose that sentence."""
        if context.assessment or budget.unit == "words" or budget.room(contract) > 1:
            return ""
        text = passage(contract, range(len(contract.sentences)))
        return text if self.rewriter.can_read(text) else ""
