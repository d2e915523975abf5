"""Learning from a project's labels as they come in, in seconds.

A model trained afresh on a few hundred labels is far worse than the one that the project began with. So this learns
only a correction to that model's log-odds, and with few labels it stays close to it.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from summarizers.io.scratch import Spool, batched
from summarizers.systems.risk.features import HASHER, Vocabulary, count_terms
from summarizers.systems.risk.queues import log_odds
from summarizers.systems.risk.validation import Mask
from summarizers.types import Scores

C_OF_A_CORRECTION = 1.0
C_FROM_NOTHING = 30.0
# The bias is held back a little too, which keeps it finite while every label is of one class.
BIAS_VARIANCE = 4.0
SENTENCES_AT_ONCE = 5000


class Fit(NamedTuple):
    weights: NDArray[np.float32]
    bias: float

    def margins(self, rows: Any, offsets: Scores | float = 0) -> Scores:
        return offsets + (rows @ self.weights).astype(np.float64) + self.bias


class Adapted(NamedTuple):
    """The `risks` come in batches, and can be read once."""

    risks: Iterator[Scores]
    threshold: float


class Adapter:
    """Over all of a project's sentences, whose rows wait on disk. `read` is the numbers of those that have a label."""

    def __init__(self, texts: Iterable[str]) -> None:
        counted, sentences = Spool(map(count_terms, batched(texts, SENTENCES_AT_ONCE))), 0
        frequency = np.zeros(HASHER.n_features, dtype=np.int32)
        for counts in counted:
            np.add.at(frequency, counts.indices, 1)
            sentences += counts.shape[0]
        buckets = np.flatnonzero(frequency)
        vocabulary = Vocabulary.from_frequencies(buckets, frequency[buckets], sentences) if len(buckets) else None
        self._batches = Spool(vocabulary.weigh(counts) if vocabulary else counts[:, :1] for counts in counted)

    def risk(
        self, priors: Iterable[float], threshold: float, read: NDArray[np.intp], of_read: Scores, risky: Mask
    ) -> Adapted:
        """`of_read` are the priors of those that were read.

        Complete labels mark more as risky than a model's own did, and its threshold moves with them.
        """
        fit = self._fit(self._rows(read), risky, log_odds(of_read), C_OF_A_CORRECTION)
        batches = zip(self._batches, batched(priors, SENTENCES_AT_ONCE), strict=True)
        risks = (expit(fit.margins(rows, log_odds(np.array(prior)))) for rows, prior in batches)
        return Adapted(risks, min(max(0.5, threshold), expit(log_odds(threshold) + fit.bias)))

    def classes(self, read: NDArray[np.intp], chosen: Mask) -> Iterator[Scores]:
        """`chosen` has a column for each class, and so has each batch's table of probabilities."""
        labelled = self._rows(read)
        fits = [self._fit(labelled, column, np.zeros(len(read)), C_FROM_NOTHING) for column in chosen.T]
        return (np.column_stack([expit(fit.margins(rows)) for fit in fits]) for rows in self._batches)

    def _rows(self, numbers: NDArray[np.intp]) -> Any:
        batch, place = np.divmod(numbers, SENTENCES_AT_ONCE)
        found = sparse.vstack([self._batches[one][place[batch == one]] for one in np.unique(batch)], format="csr")
        return found[np.argsort(np.argsort(batch, kind="stable"))]

    @staticmethod
    def _fit(labelled: Any, labels: Mask, offsets: Scores, c: float) -> Fit:
        """Logistic regression with an offset, which scikit-learn's does not take."""
        used = np.unique(labelled.indices)
        rows = labelled[:, used].astype(np.float64)
        penalties = np.append(np.full(len(used), 1 / c), 1 / BIAS_VARIANCE)

        def loss(weights: Scores) -> tuple[float, Any]:
            margins = offsets + rows @ weights[:-1] + weights[-1]
            errors = expit(margins) - labels
            value = (np.logaddexp(0, margins) - labels * margins).sum() + penalties @ weights**2 / 2
            return value, np.append(rows.T @ errors, errors.sum()) + penalties * weights

        fitted = minimize(loss, np.zeros(len(used) + 1), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
        weights = np.zeros(labelled.shape[1], dtype=np.float32)
        weights[used] = fitted[:-1]
        return Fit(weights, float(fitted[-1]))
