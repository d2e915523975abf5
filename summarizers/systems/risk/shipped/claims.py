"""A line says only what its quote says. `claims.toml` has what each case needs, and the terms that it may add."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from summarizers.documents.clauses import Clause
from summarizers.errors import joined
from summarizers.io.memo import memo_in_use
from summarizers.systems.risk.polarity import contradicts
from summarizers.systems.risk.promises import is_promise
from summarizers.systems.risk.shipped.lines import catalogue
from summarizers.types import Case, Sentence

RULES = Path(__file__).with_name("claims.toml")
# What the user must not do is no risk to them.
CONDUCT = re.compile(
    r"\W*(?:[^.:]{0,80}?, )?(?:(?:you|users?|customers?)\b[^.:,]{0,40}?"
    r"(?:\b(?:not|never|prohibited|refrain)\b|n[’']t\b|cannot)"
    r"(?! (?:be able|receive|be entitled|have (?:any|the) right|opt))"
    r"|do not\b|don[’']t\b|(?:the following \w+ \w+ )?prohibited)",
    re.I,
)
# These words show that the quote forbids a practice, points to it or turns it off, and does not state it.
NO_PRACTICE = re.compile(
    r"prohibit(?!ed by)|\bmust:? not\b|please refer|see our [^.]*for more"
    r"|^\W*(?:for more|to learn|learn more|see\b|read\b|choose whether)"
    r"|^\W*this (?:paragraph|section) (?:explains|describes)"
    r"|^[^.]{0,60}\b(?<!this )(?<!which )means (?:any|information)\b"
    r"|stored (?:only )?locally|not on our servers"
    r"|\bturn off:|without enabling|\b(?:collect|sell|sold|shar|disclos)\w*[^.:]{0,40}: (?:no|n/a|none)\b",
    re.I,
)
# A question, or a piece of a table of contents, states nothing.
NO_STATEMENT = re.compile(r"\?[\d. ]*$|table of contents|-{5}", re.I)
DENIED = re.compile(r"(?:\bnot|\bnever|n[’']t|\bno longer|\bremoved all|\bstopped)\W+(?:(?!only)\w+ )?$", re.I)
# Even a risk that is worded as a denial can be denied.
SPARED = re.compile(
    r"(?:\bnot|\bnever|n[’']t|\bnothing\b[^,.]{0,40}?)\W+(?:\w+ ){0,3}?"
    r"(?:waives?|give up|prevents? you|(?:require|force)s? (?:you to )?arbitrat\w+)\b"
    r"|\bno (?:\w+ ){0,2}(?:arbitration clause|action waiver)",
    re.I,
)
# Beside these terms, these softeners have no force.
OVERRULES = {"for any reason": "breach", "without warning": "notice"}


class Line(NamedTuple):
    """A softened line is never a blocker. Its `qualifiers` are what it claims beyond its case's general line."""

    text: str
    is_softened: bool
    qualifiers: tuple[str, ...]


@dataclass(frozen=True)
class Claim:
    """The fields after `case` are as `claims.toml` describes them."""

    case: Case
    needs: Sequence[str] = ()
    unless: str = ""
    denial: bool = False
    instead: Sequence[Sequence[str]] = ()
    adds: Sequence[str] = ()
    found: Sequence[str] = ()
    usual: str = ""
    minor: bool = False
    despite: str = ""

    def line_for(self, sentence: Sentence, clause: Clause) -> Line | None:
        """A case that the model learnt must also agree with the sentence's polarity."""
        line = self.line(clause)
        return line if line and (self.found or not contradicts(sentence, self.case)) else None

    def line(self, clause: Clause) -> Line | None:
        """Return None if the clause does not bear the case out."""
        if memo := memo_in_use():
            return memo.recall((self.case.key, *clause[:3]), len(clause.own), self._line, clause)
        return self._line(clause)

    def _line(self, clause: Clause) -> Line | None:
        quote = clause.text
        texts = [f"{clause.own} {clause.after}", *[quote] * len(self.needs)]
        if not all(map(search, self.needs, texts)) or (self.unless and search(self.unless, quote)):
            return None
        if NO_STATEMENT.search(quote):
            return None
        if self.case.is_risky and (SPARED.search(quote) or (not self.denial and self._is_denied(quote, texts[0]))):
            return None
        found = {name: words for name in self.adds if (words := _first(_terms()[name], quote))}
        overruled = {OVERRULES.get(words) for words in found.values()}
        terms = [words for name, words in found.items() if name in _rules()["terms"]]
        softeners = [words for name, words in found.items() if name in _rules()["softeners"].keys() - overruled]
        instead = _first(self.instead, quote)
        text = " ".join(filter(None, [instead or self.case.title, joined(terms)]))
        is_softened = bool(softeners) or ("reason" in self.adds and not terms)
        return Line(", ".join([text, *softeners]), is_softened, tuple(filter(None, [instead, *terms])))

    def nearness(self, text: str) -> int:
        """Count what the text has of the case's needs. Its own words count most."""
        has_words = any(word in text.lower() for word in self.found)
        return 2 * has_words + sum(bool(search(pattern, text)) for pattern in self.needs)

    def is_nearly_met(self, text: str) -> bool:
        """Say whether the text has the case's own words and first need, and nothing that rules it out."""
        is_about_it = any(word in text.lower() for word in self.found) and search(self.needs[0], text)
        return bool(is_about_it and not (self.unless and search(self.unless, text)))

    def _is_denied(self, quote: str, own: str) -> bool:
        found = search(self.needs[0], own)
        is_ruled_out = CONDUCT.match(quote) or NO_PRACTICE.search(quote) or is_promise(quote)
        return bool(is_ruled_out or (found and DENIED.search(own[: found.start()])))


def claim_of(case: Case) -> Claim | None:
    """Only the catalogue's cases have claims. An older model's have the same keys, and perhaps other titles."""
    claim = claims().get(case.key)
    return claim if claim and claim.case.topic == case.topic else None


@cache
def claims() -> dict[str, Claim]:
    return {key: Claim(case, **_rules()["cases"].get(key, {})) for key, case in catalogue().items()}


def search(pattern: str, quote: str) -> re.Match[str] | None:
    return _compiled(pattern).search(quote)


def _first(choices: Sequence[Sequence[str]], quote: str) -> str:
    for pattern, words in choices:
        if found := search(pattern, quote):
            return words.replace("\\1", re.sub(r" \(\d+\)", "", found[1].lower())) if "\\1" in words else words
    return ""


@cache
def _terms() -> Mapping[str, Sequence[Sequence[str]]]:
    return _rules()["terms"] | _rules()["softeners"]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\{([a-z_]+)}", lambda name: _rules()["words"][name[1]], pattern), re.I)


@cache
def _rules() -> Mapping[str, Any]:
    return tomllib.loads(RULES.read_text("utf-8"))
