"""This summarizer lets an extractive one choose the clauses, and says each in plain English."""

from dataclasses import dataclass
from math import inf
from typing import Any, Self

from summarizers.systems.base import Context, Summarizer
from summarizers.systems.budget import Budget
from summarizers.systems.building import build
from summarizers.systems.external.written import nearest_sentences
from summarizers.systems.output import REWRITES, Output
from summarizers.systems.reading import Verdicts, show
from summarizers.systems.rewriting.pairs import passage
from summarizers.systems.rewriting.training import TrainedRewriter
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
        whole = self._whole(contract, budget, context)
        lines: dict[str, dict[str, Any]] = {}
        sources: list[int | None] = []
        for done, one in enumerate(chosen):
            context.progress(done / len(chosen), "Rewriting")
            quote = " ".join(one.clause.text.split())
            most_words = one.sentence.words if budget.unit == "words" else inf
            line = self.rewriter.line_for(whole or quote, quote, one.line, most_words)
            if line.text not in lines:
                lines[line.text] = {"kind": line.kind, "entailment": line.entailment, "clause": whole or quote}
                nearest = nearest_sentences([line.text], contract)[0] if whole and line.kind != "quote" else None
                sources.append(one.number if nearest is None else nearest)
        return Output(list(lines), None, nearest=sources, details={REWRITES: list(lines.values())}, usual=extract.usual)

    def _whole(self, contract: Contract, budget: Budget, context: Context) -> str:
        """A short text that is to become one sentence is read whole, unless a risk model chose that sentence."""
        if context.assessment or budget.unit == "words" or budget.room(contract) > 1:
            return ""
        text = passage(contract, range(len(contract.sentences)))
        return text if self.rewriter.can_read(text) else ""
