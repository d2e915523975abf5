"""A rewrite is shown only if its clause bears it out.

An entailment model alone passes stock phrases that merely suit the topic, and lines spliced from two sentences. So a
rewrite must also keep to the words of one sentence.
"""

import re
from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from summarizers import extras
from summarizers.documents.words import NEGATION, words
from summarizers.metrics.stemming import stem
from summarizers.metrics.thesaurus import synonyms

# Higher than the metric's half: a quote in place of a true line costs little, and a false line much.
ENTAILED_FROM = 0.8
NUMBER = re.compile(r"\d+")
EXCEPTION = re.compile(r"\b(?:unless|except)\b", re.I)
# Plain English may bring these words of its own. None of them names a practice.
EVERYDAY = {*map(stem, ["service", "site", "website", "company", "user", "people", "data", "use", "agree", "allow"])}
EVERYDAY |= {*map(stem, [*ENGLISH_STOP_WORDS, "does", "don", "doesn", "t", "s", "re", "ll", "ve"])}


def checker_named(name: str) -> Any:
    return extras.load("summarizers.encoders.entailment:entailer")(name)


def keeps_to(source: str, rewrite: str) -> bool:
    """Say whether the source has each of its words of substance, or a synonym. It may add no denial, and drop no
    exception.
    """
    if (NEGATION.search(rewrite) and not NEGATION.search(source)) or (
        EXCEPTION.search(source) and not EXCEPTION.search(rewrite)
    ):
        return False
    known = EVERYDAY.union(map(stem, words(source)))
    return all(stem(word) in known or not known.isdisjoint(map(stem, synonyms(word))) for word in words(rewrite))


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
