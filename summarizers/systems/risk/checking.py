"""Each sentence gets the likeliest of the catalogue's cases that its whole clause bears out, or none."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from scipy.special import expit

from summarizers.documents.clauses import clause_of
from summarizers.io.memo import remembered
from summarizers.systems.risk.case_scorer import BEST, GAP, MARGIN, RISKY_BEST, RISKY_MARGIN, SECOND
from summarizers.systems.risk.protocol import NO_CASE, Assessment
from summarizers.systems.risk.queues import log_odds
from summarizers.systems.risk.shipped.claims import CONDUCT, claim_of
from summarizers.types import Contract

# The log-odds that a case is right, given that its quote bears it out. The weights were chosen on ToS;DR's first fold.
BIAS, PER_MARGIN, PER_RISK = 2.0, 3.0, 0.5
# Below this, a quote that has the right words too often has them in another sense.
LIKELY_FROM = 0.65
# Of the sentences that a rule finds, one that states the practice outright is the better quote.
BY_RULE, BY_RULE_AND_STATED = 0.8, 0.95
STATED = re.compile(r"\b(?:we|may) (?:also )?(?:use|collect|share|review|read|infer|obtain)\b|\byou (?:\w+ )?agree\b")


def checked(assessment: Assessment, contract: Contract) -> Assessment:
    """A model with a dataset's own cases is left as it is, since nothing says what those need."""
    guesses = assessment.guesses
    claims = [claim_of(case) for case in guesses.cases] if guesses else []
    if guesses is None or (table := guesses.table) is None or not all(claims):
        return assessment
    candidates = table[:, [BEST, SECOND, RISKY_BEST]].astype(int)
    margins = np.column_stack([table[:, MARGIN], table[:, MARGIN] - table[:, GAP], table[:, RISKY_MARGIN]])
    is_risky = np.array([case.is_risky for case in guesses.cases])[candidates]
    is_usual = np.array([bool(claim and claim.usual) for claim in claims])[candidates]
    # For a risky case, the risk model is a second witness.
    lead = (log_odds(assessment.risk) - log_odds(assessment.thresholds.flag))[:, None]
    chances = expit(BIAS + PER_MARGIN * margins + PER_RISK * np.where(is_risky, lead, -2))
    allowed = np.where(is_risky | is_usual, chances >= LIKELY_FROM, candidates == guesses.sure[:, None])
    by_rule = _rules_for(tuple((at, *claim.found) for at, claim in enumerate(claims) if claim and claim.found))
    is_allowed, is_flagged = allowed.any(axis=1).tolist(), (lead[:, 0] >= 0).tolist()
    sure, confidence, promise = np.full(len(table), NO_CASE), np.zeros(len(table)), guesses.promise.copy()
    for number, sentence in enumerate(contract.sentences):
        tries = by_rule(sentence.text)
        if sentence.is_heading or not (tries or is_allowed[number] or is_flagged[number]):
            continue
        if is_allowed[number]:
            own = zip(chances[number].tolist(), candidates[number].tolist(), strict=True)
            tries = [*tries, *sorted(set(compress(own, allowed[number].tolist())), reverse=True)]
        clause = clause_of(contract.documents[sentence.document], sentence)
        for chance, at in tries:
            claim = claims[at]
            if claim and claim.line_for(sentence, clause):
                sure[number], confidence[number] = at, chance
                promise[number] = not claim.case.is_risky and (promise[number] or claim.case.classification == "good")
                break
        else:
            promise[number] |= bool(CONDUCT.match(clause.text))
    return replace(assessment, guesses=replace(guesses, sure=sure, promise=promise, confidence=confidence))


@cache
def _rules_for(rules: tuple[tuple[Any, ...], ...]) -> Callable[[str], list[tuple[float, int]]]:
    """Each rule is a case's number and its words. Return what gives a sentence's chance of each that it may have."""
    has_any = re.compile("|".join(word for _, *words in rules for word in words)).search

    @remembered
    def tries(text: str) -> list[tuple[float, int]]:
        if not has_any(text := text.lower()):
            return []
        chance = BY_RULE_AND_STATED if STATED.search(text) else BY_RULE
        return [(chance, at) for at, *words in rules if any(word in text for word in words)]

    return tries
