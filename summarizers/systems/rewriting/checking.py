"""A rewrite is shown only if its clause bears it out.

An entailment model alone passes stock phrases that merely suit the topic, and lines spliced from two sentences. So a
rewrite must also keep to the words of one sentence.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from summarizers import extras
from summarizers.documents.words import CONTRACTED_NOT, NEGATION, NEGATIONS, words
from summarizers.metrics.stemming import stem
from summarizers.metrics.thesaurus import synonyms

# Higher than the metric's half: a quote in place of a true line costs little, and a false line much.
ENTAILED_FROM = 0.8
NUMBER = re.compile(r"\d+")
CONDITION = re.compile(r"\b(?:if|only|unless|except|other than|without (?:\w+ ){0,3}(?:consent|permission))\b", re.I)
NARROWING = {"that", "which", "who", "to", "for", "in"}
# Plain English may bring these words of its own: grammar, and names for the parties and for data.
EVERYDAY = NEGATIONS.union(
    words(
        "a an the this that these those it its we us our you your they them their s re ll ve and or but if when as so "
        "of to in on at by for from with about be is are was been being do does has have can may will must which who "
        "how what service services site website company user users people data use uses used agree allow allows allowed"
    )
)


def checker_named(name: str) -> Any:
    return extras.load("summarizers.encoders.entailment:entailer")(name)


def keeps_to(source: str, rewrite: str) -> bool:
    """Say whether the source has each of its words of substance, or a synonym.

    Both must deny something, or neither, and neither a condition nor a denial's limit may be dropped.
    """
    if bool(NEGATION.search(rewrite)) != bool(NEGATION.search(source)):
        return False
    if CONDITION.search(source) and not CONDITION.search(rewrite):
        return False
    if NEGATION.search(rewrite) and _stops_short(source, rewrite):
        return False
    known = set(map(stem, _of_substance(source)))
    return all(not known.isdisjoint(map(stem, {word, *synonyms(word)})) for word in _of_substance(rewrite))


def entailment(premises: Sequence[str], line: str, checker: str) -> float | None:
    """Return the lowest probability that a premise entails the line, or None if that is too low.

    Entailment models are careless with numbers, so each must also be in every premise.
    """
    lowest = 1.0
    for premise in dict.fromkeys(premises):
        if not set(NUMBER.findall(line)) <= set(NUMBER.findall(premise)):
            return None
        if (lowest := min(lowest, *checker_named(checker).entailment([(premise, line)]))) < ENTAILED_FROM:
            return None
    return lowest


def _stops_short(source: str, rewrite: str) -> bool:
    """A ban on using the service to send spam is no ban on using the service."""
    ending = words(rewrite)[-1:]
    return any([word] == ending and following in NARROWING for word, following in pairwise(words(source)))


def _of_substance(text: str) -> set[str]:
    return set(words(CONTRACTED_NOT.sub("", text))) - EVERYDAY - {"ca", "wo"}  # What is left of can't and won't.
