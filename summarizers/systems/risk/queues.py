import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from summarizers.types import Scores

RISK, UNCERTAINTY, DOCUMENT, POOLED = "risk", "uncertainty", "document", "pooled"


def log_odds(chances: Scores | float) -> Scores:
    return logit(np.clip(chances, 1e-6, 1 - 1e-6))


def standing(order: str, risk: Scores, threshold: Scores | float) -> Scores:
    """The lowest is read first. The least certain are those nearest to the threshold."""
    if order == DOCUMENT:
        return np.zeros(len(risk))
    return -risk if order == RISK else np.abs(log_odds(risk) - log_odds(threshold))


def ranking(order: str, risk: Scores, threshold: Scores | float) -> NDArray[np.intp]:
    """Return sentence numbers, the first to be read first."""
    return np.argsort(standing(order, risk, threshold), kind="stable")


def scattered(ranked: NDArray[np.intp], blind: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.intp]:
    """Return the ranking with its blind sentences moved to random places, since a place in the queue gives a score
    away.
    """
    is_blind = blind[ranked]
    places = random.permutation(is_blind)
    queue = np.empty_like(ranked)
    queue[places], queue[~places] = random.permutation(ranked[is_blind]), ranked[~is_blind]
    return queue
