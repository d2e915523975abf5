from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from summarizers.documents.clauses import Clause, clause_of
from summarizers.errors import listed
from summarizers.systems.risk.polarity import contradicts
from summarizers.systems.risk.protocol import NO_CASE, Assessment
from summarizers.systems.risk.shipped.claims import claim_of
from summarizers.systems.risk.shipped.shares import RAREST, share_of
from summarizers.types import Case, Contract, Document, Sentence

NOTHING_STOOD_OUT = "Nothing stood out: no sentence reaches the model's threshold. That does not make the policy safe."
SUBJECTS_ONLY = (
    "This model's lines name only what a quote is about, so read the quote. It does not look for AI training, or for "
    "what the policy does well. It was measured on terms of service in English, German and Italian."
)
BY_OCR = "has text that was read from a picture by OCR, which can misread words. Check quotes against the original."
DISCLAIMER = "This is a model's reading, not legal advice. It makes mistakes."
NEAREST = "A nearest passage shares the most words with its sentence. That is no claim that it supports it."
SOURCES = {
    "rewrite": "Rewritten from: {clause}",
    "case": "Not rewritten. This is the line of its case, for: {clause}",
    "quote": "Not rewritten. Quoted from: {clause}",
}
MOST_MERITS = 8

PACKED_VERDICT = np.dtype([("risk", "<f8"), ("case", "<i2"), ("weak", "?")])


@dataclass(frozen=True)
class Verdicts:
    """Verdicts hold, for each sentence, its risk, its number in `cases` if the model is sure of one, and whether it is
    weak.
    """

    table: NDArray[Any]
    cases: Sequence[Case]

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        risk, guesses = assessment.risk, assessment.guesses
        table = np.zeros(len(risk), PACKED_VERDICT)
        table["risk"], table["case"], table["weak"] = risk, NO_CASE, risk < assessment.thresholds.flag
        if guesses is None:
            return cls(table, ())
        if guesses.confidence is not None:  # A risk that its own words bear out is never weak.
            is_risk = np.array([*(case.is_risky for case in guesses.cases), False])[guesses.sure]
            table["case"], table["weak"] = guesses.sure, (table["weak"] | guesses.promise) & ~is_risk
            return cls(table, guesses.cases)
        # Where the risk model sees next to nothing, a risky case is two models disagreeing.
        doubted = np.array([case.is_risky for case in guesses.cases])[guesses.sure] & (
            risk < assessment.thresholds.alpha
        )
        table["case"] = np.where(doubted, NO_CASE, guesses.sure)
        table["weak"] |= guesses.promise
        return cls(table, guesses.cases)

    def without(self, mask: NDArray[np.bool_]) -> Self:
        """The masked sentences get no risk and no case."""
        table = self.table.copy()
        table[mask] = (0, NO_CASE, True)
        return replace(self, table=table)


@dataclass(frozen=True)
class Shown:
    """This is a sentence with a model's verdict. A `weak` one is never presented as a risk.

    `case` has the plain line as its title. `share` is that of services with such a line, where it is known.
    """

    number: int
    sentence: Sentence
    document: Document = field(repr=False, compare=False)
    risk: float | None = None
    weak: bool = False
    case: Case | None = None
    categories: Sequence[str] = ()
    share: float | None = None
    _clauses: list[Clause] = field(default_factory=list, repr=False, compare=False)

    @property
    def clause(self) -> Clause:
        """It is worked out when first needed, and copies of this share it."""
        if not self._clauses:
            self._clauses.append(clause_of(self.document, self.sentence))
        return self._clauses[0]

    @property
    def rarity(self) -> str:
        if self.share is None or not self.line:
            return ""
        if self.share >= 0.95:
            return "Nearly all services have this"
        if self.share > 0.3:
            return f"{round(10 * self.share)} in 10 services have this"
        return (
            f"1 in {round(1 / self.share)} services has this"
            if self.share >= 0.01
            else "Under 1 in 100 services has this"
        )

    @property
    def figure(self) -> str:
        """This stands beside a quote: how common its case is, or failing that its risk."""
        return self.rarity or f"{self.percent}%"

    @property
    def is_flagged(self) -> bool:
        return self.risk is not None and not self.weak and not self.sentence.is_signpost

    @property
    def line(self) -> str:
        """Return the plain line to put above the quote, if there is one."""
        return self.case.title if self.case and not (self.weak and self.case.is_risky) else ""

    @property
    def severity(self) -> str:
        """Return the class of its line. Without one, `risk` or `weak`."""
        return self.case.classification if self.case and self.line else "weak" if self.weak else "risk"

    @property
    def badge(self) -> str:
        """A flagged sentence for which the model can name no case is often harmless."""
        return "Possible risk" if self.severity == "risk" else self.severity.capitalize()

    @property
    def topic(self) -> str:
        return self.case.topic if self.case and self.line else ""

    @property
    def percent(self) -> int:
        return round(100 * (self.risk or 0))

    def to_json(self) -> dict[str, Any]:
        case = self.case
        return {
            "text": self.sentence.text,
            "start": self.sentence.start,
            "end": self.sentence.end,
            "lead_in": self.sentence.lead_in,
            "quote": self.clause.text,
            "risk": self.risk,
            "weak": self.weak,
            "case": case and case.key,
            "classification": case and case.classification,
            "topic": (case and case.topic) or None,
            "plain": case and case.title,
            "share": self.share,
            "categories": list(self.categories),
        }


def show(contract: Contract, numbers: Iterable[int], verdicts: Verdicts | None = None) -> list[Shown]:
    shown = []
    for number in numbers:
        sentence = contract.sentences[number]
        risk, at, weak = verdicts.table[number].item() if verdicts else (None, NO_CASE, False)
        one = Shown(number, sentence, contract.documents[sentence.document], risk, weak)
        shown.append(_with_case(one, verdicts.cases[at]) if verdicts and at != NO_CASE else one)
    return shown


def _with_case(one: Shown, case: Case) -> Shown:
    """Stored verdicts may be older than the rules, so a line is checked whenever it is shown."""
    if not (claim := claim_of(case)):
        return one if contradicts(one.sentence, case) else replace(one, case=case)
    line, case = claim.line_for(one.sentence, one.clause), claim.case
    if not line:
        return one
    severity = "bad" if line.is_softened and case.is_risky else case.classification
    case = replace(case, title=line.text, classification=severity)
    return replace(one, case=case, share=share_of(case.key, line.qualifiers), weak=one.weak or not case.is_risky)


def nothing_stood_out(sentences: Sequence[Shown]) -> bool:
    """Pass all of a contract's sentences. It is never said where no model has read them."""
    return any(one.risk is not None for one in sentences) and not any(one.is_flagged for one in sentences)


def source_of(line: str, rewrite: Mapping[str, Any]) -> str:
    """Say where a rewriter's line came from."""
    return "Quoted, and not rewritten." if line == rewrite["clause"] else SOURCES[rewrite["kind"]].format(**rewrite)


def unread_warning(pages: Sequence[int]) -> str:
    """It follows the document's name."""
    which = f"page{'s' * (len(pages) > 1)} {listed(list(map(str, pages)), 12)}"
    return f"is incomplete: {which} could not be read, so a summary of it may miss risks. Use a clearer copy."


def by_severity(sentences: Iterable[Shown]) -> list[Shown]:
    """Within a severity, the rarest come first, or else the riskiest."""

    def place(one: Shown) -> tuple[bool, bool, float, float, int]:
        return one.weak, one.severity != "blocker", _commonness(one), -(one.risk or 0) * (not one.rarity), one.number

    return sorted(sentences, key=place)


def _commonness(one: Shown) -> float:
    return 1 if one.share is None else max(RAREST, one.share)


def merits(sentences: Sequence[Shown]) -> list[Shown]:
    """Return what the policy does well: the first whole clause of each good case, the rarest first."""
    firsts: dict[str, Shown] = {}
    found = {one.case.key for one in sentences if one.case and one.line}
    for one in sentences:
        if one.case and one.severity == "good" and one.clause.is_whole:
            claim = claim_of(one.case)
            if not (claim and (claim.minor or claim.despite in found)):
                firsts.setdefault(one.case.key, one)
    return sorted(firsts.values(), key=_commonness)[:MOST_MERITS]
