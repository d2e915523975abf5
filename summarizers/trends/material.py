"""A change is material if a risk or a promise comes or goes, or its terms change. Rewording is not.

A model's lines flicker when a sentence is reworded, so they alone never show that a case came or went. The other
version must also have nothing that resembles the clause, that the case's rules accept, or that the model finds near.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from summarizers.documents.changes import wordings
from summarizers.documents.clauses import FEWEST_WORDS, Clause, clause_of
from summarizers.documents.lines import CELL_SEPARATOR, CLAUSE_END
from summarizers.io.memo import remembered
from summarizers.systems.risk.shipped.claims import Claim, claim_of
from summarizers.trends.edits import dice, has_other_amounts, is_reversed, likeness, refusals, statement_of
from summarizers.trends.findings import Finder, Found, Reading, Subject
from summarizers.types import NO_LEAD_IN, RISKY, Case, Contract, Document, wording_of

ADDED, REMOVED, CHANGED = KINDS = ("added", "removed", "changed")
# The share of a clause's stems that a passage must have to be its counterpart, and that an insertion must keep.
RESEMBLES, KEPT = 0.5, 0.85
# The shares of its sentences that a version keeps, and the margins for a case that a sentence then must not reach.
REPLACED, REWRITTEN = 0.1, 0.5
NEAR, NEAR_IN_A_REWRITE = -0.3, -0.7
PAIRED, SAME_TERM = 0.5, 0.75
# A list of cookies or prices has many short lines that differ only in an amount.
SAME_SENTENCE, FEWEST_STEMS = 0.9, 3
PASSAGE_SENTENCES = 2
# A sentence is compared only with some of those that have its rarest stems, or a rewrite would take quadratic time.
RAREST_STEMS, MOST_TRIED = 5, 40
# A version that is this much shorter than its neighbour, in share and in characters, was probably recorded in part.
PARTIAL, FEWEST_LOST = 0.5, 3000
# It need not be as short if nearly all its sentences are the neighbour's.
EXCERPT, PARTIAL_EXCERPT = 0.9, 0.75
PROMISE = re.compile(r"^no-|-not-|-refused$|-stays?-|consent|notice|refund")
PARTY = re.compile(r"\b(?:we|our|us|you|your)\b", re.I)

_wording = remembered(wording_of)


class Quoted(NamedTuple):
    start: int
    text: str


class Change(NamedTuple):
    """A reversal may have no `subject`. A clause that gained or lost its case by an edit has both sides."""

    kind: str
    subject: str
    line: str
    classification: str
    before: Quoted | None
    after: Quoted | None
    is_reversal: bool = False


class Side:
    """A side is one of two versions, with what a model found in it."""

    def __init__(self, load: Callable[[], Document], reading: Reading) -> None:
        self._load, self.reading, self._clauses = load, reading, dict[int, Clause]()

    @cached_property
    def document(self) -> Document:
        return self._load()

    @cached_property
    def texts(self) -> list[str]:
        return wordings(self.document.text, self.document.boundaries)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self.texts)}

    @cached_property
    def contract(self) -> Contract:
        return Contract((self.document,))

    def clause(self, number: int) -> Clause:
        if number not in self._clauses:
            self._clauses[number] = clause_of(self.document, self.contract.sentences[number])
        return self._clauses[number]

    def own(self, number: int) -> str:
        return self.document.text[slice(*self.document.boundaries[number][:2])]

    def is_whole(self, number: int) -> bool:
        """A short sentence is let through, since "We sell it." is not whole by the summary's standard."""
        clause = self.clause(number)
        return clause.is_whole or (len(clause.text.split()) <= FEWEST_WORDS and clause.text[0].isupper())

    def is_statement(self, number: int) -> bool:
        """A scrap of a menu or a forum can be part of a whole clause, and still state nothing."""
        own = self.own(number)
        has_end = CLAUSE_END.search(own[-5:]) or CELL_SEPARATOR in own or len(own.split()) > 2 * FEWEST_WORDS
        is_item = self.document.boundaries[number].lead_in != NO_LEAD_IN
        return bool(has_end or is_item) and len(own.split()) > 1 and self.is_whole(number)

    def quoted(self, number: int) -> Quoted:
        return Quoted(self.document.boundaries[number].start, self.clause(number).text)

    def lacking_in(self, other: "Side") -> dict[str, int]:
        """Return the number of each sentence that the other does not have, by its wording."""
        headings, ends = {end for _, end, _ in self.document.headings}, self.document.boundaries
        gone = ((text, number) for text, number in self.numbers.items() if text not in other.numbers)
        return {_wording(text): number for text, number in gone if ends[number].end not in headings}

    def kept_in(self, other: "Side") -> float:
        """Return the share of its sentences that the other has too."""
        return len(self.numbers.keys() & other.numbers.keys()) / len(self.numbers)

    def counterpart(self, text: str) -> tuple[float, int]:
        """Return the greatest share of the text's stems that one passage has, and the sentence most like it."""
        wanted, own = statement_of(text).stems, [statement_of(one).stems for one in self.texts]
        passages = (frozenset().union(*own[at : at + PASSAGE_SENTENCES]) for at in range(len(own)))
        share = max(len(wanted & stems) for stems in passages) / (len(wanted) or 1)
        return share, max(range(len(own)), key=lambda at: dice(wanted, own[at]))

    def bears_out(self, claim: Claim) -> bool:
        return any(claim.line(self.clause(number)) for number in range(len(self.texts)))


def material_changes(old: Side, new: Side, finder: Finder, *, reversals: bool) -> list[Change]:
    """With `reversals`, a sentence that has no case is looked at too."""
    was, now = old.lacking_in(new), new.lacking_in(old)
    gone, come = ([at for one, at in own.items() if one not in other] for own, other in ((was, now), (now, was)))
    if not (gone or come):
        return []
    subjects = {one.key: one for one in finder.subjects if one.key in old.reading or one.key in new.reading}
    subjects = {key: subject for key, subject in subjects.items() if matters(subject)}
    changes = list(_edited(old, new, _pairs(old, new, gone, come), subjects, reversals=reversals))
    if not _is_one_partial(old, new):
        for key, subject in subjects.items():
            if key not in old.reading and (change := _only_in(new, old, set(come), subject, finder)):
                changes.append(change)
            elif (
                key not in new.reading
                and new.kept_in(old) >= REWRITTEN
                and (change := _only_in(old, new, set(gone), subject, finder))
            ):
                changes.append(change._replace(kind=REMOVED, before=change.after, after=change.before))
    firsts: dict[object, Change] = {}
    for change in changes:
        firsts.setdefault(change.after or change.before, change)
    said = {change.before for change in firsts.values() if change.after}
    return [change for change in firsts.values() if change.after or change.before not in said]


def matters(subject: Subject) -> bool:
    """A risk matters, and so does a promise. Of the catalogue's good cases, many only describe a feature."""
    claim = _claim(subject)
    if claim and subject.classification == "good":
        return not claim.minor and bool(PROMISE.search(subject.key))
    return subject.is_case and subject.classification != "neutral" and not (claim and claim.minor)


def _claim(subject: Subject) -> Claim | None:
    return claim_of(Case(subject.key, subject.line, subject.topic, subject.classification))


def _is_one_partial(old: Side, new: Side) -> bool:
    short, long = sorted((old, new), key=lambda side: len(side.document.text))
    size, whole = len(short.document.text), len(long.document.text)
    share = PARTIAL_EXCERPT if short.kept_in(long) >= EXCERPT else PARTIAL
    return size <= share * whole and whole - size >= FEWEST_LOST


def _only_in(having: Side, lacking: Side, changed: set[int], subject: Subject, finder: Finder) -> Change | None:
    """Return the subject as added to `having`, unless the other side may say it in other words."""
    clauses, claim = having.reading[subject.key], _claim(subject)
    if any(changed.isdisjoint(having.clause(one.number).numbers) for one in clauses):
        return None
    found, text = clauses[0], having.own(clauses[0].number)
    if not having.is_whole(found.number) or (claim and lacking.bears_out(claim)):
        return None
    share, number = lacking.counterpart(found.quote)
    is_reversal, is_by_rule, other = is_reversed(lacking.own(number), text), claim and claim.found, None
    if is_reversal or (is_by_rule and _extends(text, lacking.own(number))):
        other = None if lacking.texts[number] in having.numbers else lacking.quoted(number)
    elif share >= RESEMBLES or not _has_nothing_near(lacking, having, subject, finder):
        return None
    own = Quoted(found.start, found.quote)
    return Change(ADDED, subject.key, found.line, found.classification, other, own, is_reversal and bool(other))


def _has_nothing_near(side: Side, other: Side, subject: Subject, finder: Finder) -> bool:
    """The less of its text a version shares with the other, the likelier it is to have reworded the clause."""
    if (claim := _claim(subject)) and claim.found:
        return not any(map(claim.is_nearly_met, side.texts))
    kept = side.kept_in(other)
    nearest = finder.nearness(subject.key, side.document).max() if kept >= REPLACED else math.inf
    return bool(nearest < (NEAR if kept >= REWRITTEN else NEAR_IN_A_REWRITE))


def _extends(longer: str, shorter: str) -> bool:
    more, fewer = statement_of(longer).stems, statement_of(shorter).stems
    return len(more & fewer) >= KEPT * len(fewer) and len(more - fewer) > 1


def _pairs(old: Side, new: Side, gone: Sequence[int], come: Sequence[int]) -> dict[int, int]:
    """Return the new number of each edited sentence, wherever it has moved."""
    after = {number: statement_of(new.texts[number]) for number in come}
    having = defaultdict(list)
    for number, statement in after.items():
        for stem in statement.stems:
            having[stem].append(number)
    alike = []
    for number in gone:
        stems, _, denials = statement_of(old.texts[number])
        rarest = sorted((having[stem] for stem in sorted(stems) if stem in having), key=len)[:RAREST_STEMS]
        for other in {other for own in rarest for other in own[:MOST_TRIED]}:
            if (value := dice(stems, after[other].stems)) >= PAIRED:
                alike.append((-value, len(denials) != len(after[other].denials), number, other))
    pairs: dict[int, int] = {}
    taken = set()
    for *_, number, other in sorted(alike):
        if number not in pairs and other not in taken:
            pairs[number] = other
            taken.add(other)
    return dict(sorted(pairs.items()))


def _edited(
    old: Side, new: Side, pairs: Mapping[int, int], subjects: Mapping[str, Subject], *, reversals: bool
) -> Iterator[Change]:
    was, now = (_cases_by_sentence(side, subjects) for side in (old, new))
    for first, second in pairs.items():
        key, found = now.get(second) or was.get(first) or ("", None)
        if not (found or reversals):
            continue
        before, after = old.own(first), new.own(second)
        if is_moved := _wording(before) == _wording(after):
            is_reversal = _went_to_the_opposite_list(old, new, first, second, pairs)
        else:
            is_reversal = is_reversed(before, after) and not _has_moved_its_denial(
                old.clause(first), new.clause(second)
            )
        alike = likeness(before, after)
        is_term = alike >= SAME_TERM if found else alike >= SAME_SENTENCE and _is_prose(after)
        is_altered = is_term and (
            has_other_amounts(before, after) or (not is_moved and _has_other_lines(old, new, key))
        )
        if (is_reversal or is_altered) and old.is_statement(first) and new.is_statement(second):
            line, classification = (found.line, found.classification) if found and second in now else ("", "")
            yield Change(CHANGED, key, line, classification, old.quoted(first), new.quoted(second), is_reversal)


def _cases_by_sentence(side: Side, subjects: Mapping[str, Subject]) -> dict[int, tuple[str, Found]]:
    return {found.number: (key, found) for key, own in side.reading.items() if key in subjects for found in own}


def _went_to_the_opposite_list(old: Side, new: Side, first: int, second: int, pairs: Mapping[int, int]) -> bool:
    """An edit to a lead-in itself is one change, however many items it has."""
    was, now = old.document.boundaries[first].lead_in, new.document.boundaries[second].lead_in
    return NO_LEAD_IN not in (was, now) and pairs.get(was) != now and is_reversed(old.own(was), new.own(now))


def _has_moved_its_denial(old: Clause, new: Clause) -> bool:
    """A denial may move from a list's items into its lead-in, or be there already."""
    own = refusals(new.own) - refusals(old.own)
    if own and (old if own > 0 else new).before.endswith(":") and refusals((old if own > 0 else new).before):
        return True
    return own * (refusals(f"{new.before} {new.after}") - refusals(f"{old.before} {old.after}")) < 0


def _is_prose(text: str) -> bool:
    return len(statement_of(text).stems) >= FEWEST_STEMS and bool(PARTY.search(text)) and CELL_SEPARATOR not in text


def _has_other_lines(old: Side, new: Side, key: str) -> bool:
    before, after = (side.reading.get(key, ()) for side in (old, new))
    is_risk = len(before) == len(after) == 1 and before[0].classification in RISKY
    return is_risk and before[0].line != after[0].line and likeness(before[0].quote, after[0].quote) >= SAME_TERM
