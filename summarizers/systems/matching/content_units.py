"""This is a Pyramid-like score that needs no annotator: the share of a summary's statements that an extract makes.

A content unit is a clause of the summary. It counts once, however long it is and however often it is repeated, and only
if a single sentence makes it. Words that are scattered over an extract, which ROUGE rewards, earn nothing.
"""

import re
from collections.abc import Sequence

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from summarizers.documents.words import words
from summarizers.metrics.stemming import stem

CLAUSE_END = re.compile(r"[,;:]\s|\s[-–—]+\s|\s(?:and|but|after|before|because|while|when|who|which)\s", re.I)
# A shorter piece is a name or an item of a list, and no statement.
FEWEST_WORDS = 3

Unit = frozenset[str]


def content_units(summary: Sequence[str]) -> list[Unit]:
    """Return the stems of each clause's content words. A short piece is joined to its neighbour."""
    units: list[Unit] = []
    for sentence in summary:
        own: list[Unit] = []
        for piece in map(_content_stems, CLAUSE_END.split(sentence)):
            if own and min(len(own[-1]), len(piece)) < FEWEST_WORDS:
                own[-1] |= piece
            else:
                own.append(piece)
        units += filter(None, own)
    return list(dict.fromkeys(units))


def share_covered(sentences: Sequence[str], units: Sequence[Unit]) -> float:
    """A sentence covers a unit if it has more than half of the unit's words."""
    stems = list(map(_content_stems, sentences))
    return sum(any(2 * len(unit & own) > len(unit) for own in stems) for unit in units) / max(1, len(units))


def _content_stems(text: str) -> frozenset[str]:
    plain = re.sub(r"(?<=\w)['’]s\b", "", text)
    return frozenset(stem(word) for word in words(plain) if word not in ENGLISH_STOP_WORDS)
