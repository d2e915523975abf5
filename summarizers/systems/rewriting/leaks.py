"""Folds keep services apart, but two sources may each quote the same clause."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from summarizers.corpora import overlap
from summarizers.io import model_files
from summarizers.io.arrays import Arrays
from summarizers.types import Contract, Document


def bare_phrases(text: str) -> overlap.Hashes:
    """Return its phrases without punctuation, which some corpora of clauses have removed."""
    return overlap.phrases(Contract((Document(" ".join(re.findall(r"[^\W_]+", text))),)))


def overlaps_with(texts: Sequence[overlap.Hashes]) -> Callable[[overlap.Hashes], bool]:
    """Return a test of whether most of a clause is in one of these texts, or most of one of them in the clause."""
    holders = overlap.Holders(texts)

    def overlaps(own: overlap.Hashes) -> bool:
        others = (texts[at] for at in holders.of_any(own))
        return any(len(np.intersect1d(own, one)) >= overlap.SHARED * min(len(own), len(one)) for one in others)

    return overlaps


def clause_arrays(clauses: Sequence[str]) -> Arrays:
    """A rewriter's file keeps the phrases of the clauses that it learnt, as hashes."""
    phrases = list(map(bare_phrases, clauses))
    return {"clauses": np.concatenate(phrases), "clause_ends": np.cumsum(list(map(len, phrases)))}


def clauses_in(data: bytes, name: str) -> list[overlap.Hashes]:
    with model_files.unpacked(data, name) as arrays:
        return np.split(arrays["clauses"], arrays["clause_ends"][:-1])
