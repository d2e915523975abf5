"""Features are hashed words and word pairs. A model over them carries none of its corpus's text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from summarizers.documents.words import words
from summarizers.io.arrays import Arrays
from summarizers.systems.risk.passages import kept_with_contract
from summarizers.systems.risk.terms import STEM_LETTERS, terms
from summarizers.types import Contract

HASHER = FeatureHasher(2**22, input_type="string", alternate_sign=False, dtype=np.float32)


def count_terms(texts: Iterable[str]) -> Any:
    return HASHER.transform(map(terms, texts))


def count_stems(texts: Iterable[str]) -> Any:
    """Return the first letters of each word, which join `advertise`, `advertising` and `advertisers`."""
    return HASHER.transform([word[:STEM_LETTERS] for word in words(text)] for text in texts)


def counted(count: Callable[[Iterable[str]], Any], contracts: Sequence[Contract]) -> Any:
    """`count` of every sentence, in order."""
    return sparse.vstack([_counted(contract, count) for contract in contracts], format="csr")


@kept_with_contract
def _counted(contract: Contract, count: Callable[[Iterable[str]], Any]) -> Any:
    texts = [sentence.text for sentence in contract.sentences]
    return count(texts or [""])[: len(texts)]  # The hasher refuses an empty list.


@dataclass(frozen=True)
class Vocabulary:
    """A vocabulary is the buckets that training saw often enough, in order, and their inverse document frequencies."""

    buckets: NDArray[np.int32]
    idf: NDArray[np.float16]

    @classmethod
    def of(cls, counts: Any) -> Self:
        return cls.from_frequencies(*np.unique(counts.indices, return_counts=True), counts.shape[0])

    @classmethod
    def from_frequencies(cls, buckets: NDArray[Any], frequency: NDArray[Any], sentences: int) -> Self:
        kept = frequency >= min(frequency.max(), 3 if sentences > 5000 else 1)
        idf = np.log((1 + sentences) / (1 + frequency[kept])) + 1
        return cls(buckets[kept].astype(np.int32), idf.astype(np.float16))

    def weigh(self, counts: Any) -> Any:
        """Return TF-IDF rows over this vocabulary.

        Unknown terms count towards a row's length as the rarest known ones do. Without that, a sentence with one
        known word would be that word at full strength.
        """
        columns = np.minimum(np.searchsorted(self.buckets, counts.indices), len(self.buckets) - 1).astype(np.int32)
        known = self.buckets[columns] == counts.indices
        values = (1 + np.log(counts.data)) * np.where(known, self.idf[columns], self.rarest)
        rows = sparse.csr_matrix((values, columns, counts.indptr.copy()), shape=(counts.shape[0], len(self.buckets)))
        normalize(rows, copy=False).data[~known] = 0
        rows.eliminate_zeros()
        return rows

    @cached_property
    def rarest(self) -> np.float16:
        return self.idf.max()

    def to_arrays(self) -> Arrays:
        return {"buckets": self.buckets, "idf": self.idf}
