"""Folds keep services apart, but two sources may each quote the same clause."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from summarizers.corpora import overlap
from summarizers.types import Contract, Document


def bare_phrases(text: str) -> overlap.Hashes:
    """Return its phrases without punctuation, which some corpora of clauses have removed."""
    return overlap.phrases(Contract((Document(" ".join(re.findall(r"[^\W_]+", text))),)))


def overlaps_with(tested: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether most of a clause is in one of these texts, or most of one of them in the clause."""
    texts = list(map(bare_phrases, tested))
    holders = overlap.Holders(texts)

    def overlaps(clause: str) -> bool:
        own = bare_phrases(clause)
        others = (texts[at] for at in holders.candidates(own, 1))
        return any(len(np.intersect1d(own, one)) >= overlap.SHARED * min(len(own), len(one)) for one in others)

    return overlaps
