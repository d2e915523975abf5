from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from summarizers.io.memo import memo_in_use, remembered
from summarizers.types import Contract, wording_of

Numbers = NDArray[np.intp]
NONE = -1


def kept_with_contract(derive: Callable[..., Any]) -> Callable[..., Any]:
    """Derive once for as long as the contract lives, since every fold and every model reads the same contracts."""

    def kept(contract: Contract, *arguments: Any) -> Any:
        # Not a cache by value: contracts of the same documents are equal, though one may have only some sentences.
        known, key = vars(contract).setdefault("derived", {}), (derive.__name__, *arguments)
        if key not in known:
            known[key] = derive(contract, *arguments)
        return known[key]

    return kept


def _wordings(contract: Contract) -> Numbers:
    if not memo_in_use():
        return contract.wordings
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(_wording(one.text), len(numbers)) for one in contract.sentences], dtype=np.intp)


_wording = remembered(wording_of)


class Passages:
    def __init__(self, contracts: Sequence[Contract]) -> None:
        self.contracts = contracts
        self.sentences = [sentence for contract in contracts for sentence in contract.sentences]
        self.texts = [sentence.text for sentence in self.sentences]
        self.numbers = np.arange(len(self.sentences))
        self.contract = np.repeat(np.arange(len(contracts)), [len(contract.sentences) for contract in contracts])
        sizes = [len(document.boundaries) for contract in contracts for document in contract.documents]
        self.document = np.repeat(np.arange(len(sizes)), sizes)
        is_heading = np.array([sentence.is_heading for sentence in self.sentences])
        last_heading = np.maximum.accumulate(np.where(is_heading, self.numbers, NONE))
        self.heading = self._in_the_same_document(np.append(NONE, last_heading[:-1]))

    @property
    def copies(self) -> Numbers:
        """Return how often each sentence's contract has its wording."""
        return np.concatenate([np.bincount(wordings)[wordings] for wordings in map(_wordings, self.contracts)])

    def neighbour(self, offset: int) -> Numbers:
        return self._in_the_same_document(self.numbers + offset)

    def lookup(self, others: Numbers) -> Any:
        """Return the matrix that gives each sentence the row of its entry in `others`, or zeros."""
        found = others != NONE
        shape = (len(others), len(others))
        return sparse.csr_matrix((np.ones(found.sum(), dtype=np.float32), (self.numbers[found], others[found])), shape)

    def _in_the_same_document(self, others: Numbers) -> Numbers:
        exists = (others >= 0) & (others < len(self.numbers))
        return np.where(exists & (self.document[np.where(exists, others, 0)] == self.document), others, NONE)
