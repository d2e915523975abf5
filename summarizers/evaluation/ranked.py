"""Average precision and the curves need every test sentence in order of risk, so those are sorted on disk."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from summarizers.evaluation.results import Curves
from summarizers.io.scratch import Spool, scratch_database
from summarizers.metrics.classification import ratio
from summarizers.types import Scores

SENTENCES_AT_ONCE = 2000
RESAMPLES_AT_ONCE = 100
RECALL_POINTS = 100
BIN_EDGES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
SENTENCE = np.dtype([("risk", float), ("risky", bool), ("service", np.int32)])


class RankedSentences:
    """Add every service before asking for a figure."""

    def __init__(self) -> None:
        self._services, self._risky = Spool[tuple[Scores, NDArray[np.bool_]]](), 0

    def add(self, risk: Scores, risky: NDArray[np.bool_]) -> None:
        self._services.append((risk, risky))
        self._risky += int(risky.sum())

    def average_precision(self, blocks: Iterable[Scores]) -> Scores:
        """Return it under each row of weights. Those come in blocks, and have a column for each service."""
        steps = Spool(self._steps())
        return np.concatenate(
            [
                _average_precision(steps, np.ascontiguousarray(block[start : start + RESAMPLES_AT_ONCE].T))
                for block in blocks
                for start in range(0, len(block), RESAMPLES_AT_ONCE)
            ]
        )

    def curves(self) -> Curves:
        wanted = np.linspace(0, self._risky, RECALL_POINTS + 1)[1:]
        points: dict[int, int] = {}
        passed = before = 0
        sums = np.zeros((3, len(BIN_EDGES) + 1))
        for some in self._sorted:
            found = before + some["risky"].cumsum()
            points |= {passed + at + 1: int(found[at]) for at in found.searchsorted(wanted).tolist() if at < len(some)}
            wanted, passed, before = wanted[wanted > found[-1]], passed + len(some), int(found[-1])
            bins = np.digitize(some["risk"], BIN_EDGES)
            sums += [np.bincount(bins, own, sums.shape[1]) for own in (some["risk"], some["risky"], None)]
        calibration = [[risk / size, risky / size, int(size)] for risk, risky, size in sums.T.tolist() if size]
        return Curves(
            precision_recall=[[hits / max(1, self._risky), hits / read] for read, hits in points.items()],
            calibration=calibration,
            calibration_error=sum(abs(said - observed) * size for said, observed, size in calibration) / passed,
        )

    @cached_property
    def _sorted(self) -> Spool[NDArray[Any]]:
        with scratch_database("CREATE TABLE sentences (risk, risky, service)") as database:
            for number, (risk, risky) in enumerate(self._services):
                rows = zip(risk.tolist(), risky.view(np.uint8).tolist(), repeat(number))
                database.executemany("INSERT INTO sentences VALUES (?, ?, ?)", rows)
            found = database.execute("SELECT * FROM sentences ORDER BY risk DESC, rowid")
            return Spool(np.array(some, SENTENCE) for some in iter(lambda: found.fetchmany(SENTENCES_AT_ONCE), []))

    def _steps(self) -> Iterator[tuple[Any, Any]]:
        """Precision is needed only at the scores of risky sentences. Count what each service adds at each of them.

        Equal scores may run on into the next batch, so a batch's last score is a step, and the next one's first.
        """
        last = np.inf
        for some in self._sorted:
            risk, risky = some["risk"], some["risky"]
            cuts, last = np.unique(-np.append(risk[risky], [last, risk[-1]])), risk[-1]
            places, shape = (np.searchsorted(cuts, -risk), some["service"]), (len(cuts), len(self._services))
            yield (
                sparse.csr_array((np.ones(len(risk)), places), shape=shape),
                sparse.csr_array((risky.astype(float), places), shape=shape),
            )


def _average_precision(steps: Iterable[tuple[Any, Any]], weights: Scores) -> Scores:
    """`weights` has a column for each resample. The last step of a batch stays open until the next has been read."""
    total, read, hits, open_gain = np.zeros((4, weights.shape[1]))
    for passed, found in steps:
        gained = found @ weights
        all_hits, all_read = hits + gained.cumsum(axis=0), read + (passed @ weights).cumsum(axis=0)
        gained[0] += open_gain
        total = np.vstack([total, (gained * ratio(all_hits, all_read))[:-1]]).sum(axis=0)
        read, hits, open_gain = all_read[-1], all_hits[-1], gained[-1]
    return ratio(total + open_gain * ratio(hits, read), hits)
