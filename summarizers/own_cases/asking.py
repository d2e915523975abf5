"""A person is asked about chosen clauses to teach a detector, and about random ones to measure it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from summarizers.own_cases.detector import NEVER
from summarizers.own_cases.passages import Passage
from summarizers.own_cases.pool import Numbers, Pool
from summarizers.own_cases.precision import SAMPLE
from summarizers.types import Scores

ROUND = 10
# How far past the flagged clauses a round reaches, so that the threshold can move down as well as up.
REACH = 3


class Known(NamedTuple):
    """These are the keys of the clauses that were taught, of their own sentences, and of rejected sentences."""

    keys: Collection[int]
    own_keys: Collection[int]
    barred: Collection[int]

    def undecided(self, pool: Pool) -> NDArray[np.bool_]:
        return ~np.isin(pool.keys, list(self.keys)) & ~np.isin(pool.own_keys, list(self.barred))

    def flagged(self, passages: Sequence[Passage], margins: Scores) -> list[Passage]:
        """Return the passages that a detector flags and nobody has decided, the surest first."""
        flagged = (passages[at] for at in np.argsort(-margins, kind="stable")[: (margins > 0).sum()])
        return [one for one in flagged if one.key not in self.keys and one.own_key not in self.barred]


def propose(pool: Pool, margins: Scores, known: Known, accepted: int) -> Numbers:
    """Return the rows of a round: the likeliest few, and then others at wider and wider steps past the threshold.

    It reaches further as more clauses are `accepted`, so the first round is simply the likeliest.
    """
    rows = np.flatnonzero(known.undecided(pool) & (margins > NEVER))
    rows = rows[np.argsort(-margins[rows], kind="stable")]
    rows = rows[np.sort(np.unique(pool.own_keys[rows], return_index=True)[1])]
    beyond = max(0, min(len(rows), REACH * (margins[rows] > 0).sum(), accepted**2) - ROUND)
    ranks = np.arange(ROUND) + (beyond * np.linspace(0, 1, ROUND) ** 3).astype(int)
    return rows[ranks[: len(rows)]]


def unseen_flagged(pool: Pool, margins: Scores, known: Known) -> Numbers:
    return np.flatnonzero((margins > 0) & known.undecided(pool) & ~np.isin(pool.own_keys, list(known.own_keys)))


def draw_sample(flagged: Numbers, seed: int) -> Numbers:
    return np.random.default_rng(seed).permutation(flagged)[:SAMPLE]
