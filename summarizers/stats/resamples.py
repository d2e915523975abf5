"""The bootstrap's weights take 16 kB for each service. So they wait on disk, and are read a block at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from summarizers.io.scratch import Spool
from summarizers.stats import bootstrap
from summarizers.types import Scores

# Up to so many services, the table is multiplied whole.
FEW_SERVICES = 500
VALUES_AT_ONCE = 2**17
FEWEST_ROWS = 16


class Resamples:
    """These are the rows of `bootstrap.weights` over some units. `numbers` gives the unit of each column."""

    def __init__(self, numbers: NDArray[np.intp]) -> None:
        units, is_small = int(numbers.max()) + 1, len(numbers) <= FEW_SERVICES
        rows = bootstrap.RESAMPLES if is_small else max(FEWEST_ROWS, VALUES_AT_ONCE // len(numbers))
        self._columns = slice(None) if units == len(numbers) else numbers
        self._blocks = Spool(_drawn(units, rows))

    def blocks(self) -> Iterator[Scores]:
        return (block[:, self._columns].astype(float) for block in self._blocks)

    def __matmul__(self, values: Any) -> Scores:
        """`values` has a row for each service, and may be sparse."""
        if sparse.issparse(values) and len(self._blocks) == 1:
            values = values.toarray()
        return np.concatenate([block @ values for block in self.blocks()])


def _drawn(units: int, rows: int) -> Iterator[NDArray[np.uint8]]:
    """A unit is drawn once on average, and never 256 times."""
    random, chances = np.random.default_rng(bootstrap.SEED), np.full(units, 1 / units)
    for start in range(0, bootstrap.RESAMPLES, rows):
        drawn = random.multinomial(units, chances, size=min(rows, bootstrap.RESAMPLES - start)).astype(np.uint8)
        yield drawn if start else np.vstack([np.ones(units, dtype=np.uint8), drawn])
