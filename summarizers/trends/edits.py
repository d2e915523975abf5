"""These rules tell an edit that changes what a sentence says from one that only rewords it. They are for English."""

import re
from collections import Counter
from itertools import accumulate, chain
from typing import NamedTuple

from summarizers.documents.words import words
from summarizers.io.memo import remembered
from summarizers.systems.risk.promises import pattern
from summarizers.systems.risk.reversals import reversal
from summarizers.systems.risk.terms import STEM_LETTERS

_FILLER = """
a all also an and any anyone anything are as at be been being by can could did do does ever for from had has have if in
is it its may might must of on or other our s shall should sometimes such t that the their them they this those these to
under us was we which who will with would yes you your
"""
FILLER = frozenset(_FILLER.split())
IRREGULAR = {"sold": "sell", "sale": "sell", "kept": "keep", "gave": "give", "sent": "send", "told": "tell"}
ENDING = re.compile(r"(?<=\w\w)(?:e|es|ed|ing|(?<!s)s)$")
# These deny nothing, and say nothing of the subject.
NO_DENIAL = pattern(
    r"""(?:not|without)\ (?:be(?:ing)?\ )?limit\w+|not\ only|or\ not?\b|no\ (?:later|more|less|longer|fewer)\ than
    |(?-i:Do\ Not\ (?:Track|Sell))|no\ matter|not\ (?:to\ )?exceed|\bno\.\ ?\d|at\ no\ (?:cost|charge)|without\ delay
    |reserves?\ the\ right|from\ time\ to\ time|^no,|^if\ you\ do(?:n['’]t|\ not),"""
)
DENIAL = pattern(
    r"""\b(?:no\ longer|not|no|never|cannot|neither|none|nothing|nobody)\b|(?:\bca|\bwo)?n['’]t\b
    |\bwithout(?=(?:\ \w+){0,3}\ (?:consent|permission|notice|warning))
    |\bnon-?(?=exclusive|refundable)|\bir(?=revocab)"""
)
# These can take a denial's place. Alone they prove nothing, since they are also in titles and names.
REFUSAL = pattern(
    r"\b(?:without|unable|refrains?|prohibit\w*|forbid\w*|disclaim\w*|stops?|ceases?|refuse|barred|off|violations)\b"
)
# A command needs no denial of its own under "You must not:", and one in an aside, or of "these" only, is too slight.
BESIDE_THE_POINT = pattern(
    r"(?:^|:\ )\W*(?:do\ not|don['’]t|never)\b|\b(?:which|that)\ (?:is|are)\ not\b|\bwhether\b[^,.;]*\bnot\b"
    r"|\b(?:with|to)\ (?:these|those|such)\b"
)
# One denial can govern all that "or" joins to it, so a further one counts only with a subject of its own.
STATED = pattern(
    r"\b(?:we|(?-i:[A-Z][a-z]+))\ (?:(?:do|does|will|shall|can)\ ?(?:not|n['’]t)|never|won['’]t)\b|\|\ no\b"
)
EXCEPTION = pattern(r"\b(?:except|unless|other\ than|apart\ from)\b")
LIMIT = pattern(r"\b(?:except|unless|other\ than|apart\ from|without|until|longer|beyond|under)\b")
LIMITED = pattern(r"\b(?:only|solely|must|requir\w+|before|need|at\ least)\b")
THEIRS = pattern(
    r"""^(?:(?!\byou\b).)*?(?:\bwe\b|\b(?:not|never)\ (?:be\ )?(?:sold|\w+ed))
    |^(?!you\b)\w+\ (?:does|will|never)"""
)
CONSENT = pattern(r"\b(?:consent|permission|agree|authori[sz]|as\ follows)")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(at) for at, word in enumerate(_NUMBERS.split(), 1)} | {"thirty": "30", "sixty": "60"}
NUMBERS |= {"fourteen": "14", "fifteen": "15", "eighteen": "18", "ninety": "90"}
PERIOD = pattern(
    rf"""(?<![\w-])(\d+|{"|".join(NUMBERS)})(?:\)|\ \([a-z\ -]+\))?[\ -](?:calendar\ |business\ |working\ )?
    (hour|day|week|month|year)"""
)
HOURS = {"hour": 1, "day": 24, "week": 168, "month": 720, "year": 8640}
MONEY = re.compile(r"[$€£] ?(\d+(?:,\d{3})*)")
# How alike a promise and its opposite must be, and how many stems any other two sentences may differ in.
SAME_PRACTICE, MOST_APART = 0.5, 2
SAME_STATEMENT = 0.75


class Statement(NamedTuple):
    """`denials` has the place in `sequence` of the stem that follows each."""

    stems: frozenset[str]
    sequence: tuple[str, ...]
    denials: tuple[int, ...]

    def contexts(self, *, denied: bool) -> set[tuple[str, ...]]:
        """Return each stem that is denied, or each that is not, with the one before it."""
        padded = ("", *self.sequence, "")
        return {padded[at : at + 2] for at in range(len(self.sequence) + 1) if (at in self.denials) == denied}


@remembered
def statement_of(text: str) -> Statement:
    parts = list(map(_stems, DENIAL.split(NO_DENIAL.sub(" ", text))))
    sequence = tuple(chain(*parts))
    return Statement(frozenset(sequence), sequence, tuple(accumulate(map(len, parts[:-1]))))


def refusals(text: str) -> int:
    return len(statement_of(text).denials) + len(REFUSAL.findall(DENIAL.sub("", NO_DENIAL.sub(" ", text))))


def likeness(old: str, new: str) -> float:
    """Return Dice's coefficient of their stems. Denials do not count, so a sentence is like its opposite."""
    return dice(statement_of(old).stems, statement_of(new).stems)


def dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def is_reversed(old: str, new: str) -> bool:
    """Say whether one denies what the other affirms, or a promise gained or lost an exception."""
    affirming, denying = sorted((old, new), key=lambda text: len(statement_of(text).denials))
    yes, no = statement_of(affirming), statement_of(denying)
    if len(yes.denials) == len(no.denials):
        has_exception = bool(EXCEPTION.search(old)) != bool(EXCEPTION.search(new))
        return has_exception and (yes.stems <= no.stems or no.stems <= yes.stems) and _is_about_a_promise(old, new)
    # Two denials cancel out, and "not without your consent" says what "only with your consent" does.
    if refusals(denying) - refusals(affirming) != 1:
        return False
    if LIMIT.search(denying) and _has_more(LIMITED, affirming, denying):
        return False
    if _has_more(BESIDE_THE_POINT, denying, affirming) or (yes.denials and not _has_more(STATED, denying, affirming)):
        return False
    if yes.stems == no.stems and len(yes.sequence) == len(no.sequence):
        return True
    # A denial with an exception leaves room for what the other affirms.
    if CONSENT.search(affirming) and LIMIT.search(denying):
        return False
    lost, gained = (Counter(one.sequence) - Counter(other.sequence) for one, other in ((yes, no), (no, yes)))
    is_turned, alike = not no.contexts(denied=True).isdisjoint(yes.contexts(denied=False)), likeness(old, new)
    # With one word in place of another, a denial may say the same: "not public" and "private".
    is_near = alike >= SAME_STATEMENT and not (lost and gained) and (lost + gained).total() <= MOST_APART
    if is_near and is_turned:
        return True
    is_same = is_near or (is_turned and yes.sequence[:1] == no.sequence[:1] and alike >= SAME_PRACTICE)
    return is_same and bool(THEIRS.search(denying)) and _is_about_a_promise(old, new)


def has_other_amounts(old: str, new: str) -> bool:
    """Say whether a period or a sum of money was replaced by another."""
    before, after = _amounts(old), _amounts(new)
    return len(before) == len(after) and before != after


def _stems(text: str) -> list[str]:
    own = (word for word in words(text) if word not in FILLER and not word.isdigit() and len(word) > 1)
    return [ENDING.sub("", IRREGULAR.get(word, word))[:STEM_LETTERS] for word in own]


def _amounts(text: str) -> set[int | str]:
    periods = (int(NUMBERS.get(count.lower(), count)[:9]) * HOURS[unit.lower()] for count, unit in PERIOD.findall(text))
    return {*(8640 if hours == 365 * 24 else hours for hours in periods), *MONEY.findall(text.replace(",", ""))}


def _is_about_a_promise(old: str, new: str) -> bool:
    return reversal(old, new) in ("withdrawn", "promised")


def _has_more(phrases: re.Pattern[str], text: str, other: str) -> bool:
    return len(phrases.findall(text)) > len(phrases.findall(other))
