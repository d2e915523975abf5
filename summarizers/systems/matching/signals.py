"""A signal says how good each candidate is. A matcher learns the order that one gives, and is judged by all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from summarizers.systems.matching.articles import Article
from summarizers.systems.matching.candidates import rouge_against
from summarizers.systems.matching.content_units import content_units, share_covered
from summarizers.systems.matching.embedding import Matrix

Scorer = Callable[[Sequence[str]], float]


@dataclass(frozen=True)
class Signal:
    """`against` takes an article's own summary, and returns what scores an extract's sentences."""

    title: str
    description: str
    against: Callable[[Sequence[str]], Scorer]
    # A count of units often ties, and then says nothing of which candidate should lead.
    shares_ranks: bool

    def scores(self, article: Article) -> list[float]:
        return list(map(self.against(article.summary), article.extracts))

    def ranks(self, scores: Sequence[float]) -> list[int]:
        """The best has rank 0."""
        if self.shares_ranks:
            return [sum(other > score for other in scores) for score in scores]
        return np.argsort(np.argsort(np.negative(scores), kind="stable")).tolist()

    def at_equal_length(self, article: Article, similarities: Matrix) -> float:
        """Score the nearest of the candidates with the most sentences, cut to the words of the shortest of those.

        Whichever is chosen then has the same number of words, so that no matcher gains by preferring long ones.
        """
        extracts, score = article.extracts, self.against(article.summary)
        rivals = [at for at, one in enumerate(extracts) if len(one) == max(map(len, extracts))]
        length = min(len(" ".join(extracts[at]).split()) for at in rivals)
        return of_nearest([score(_cut(extracts[at], length)) for at in rivals], similarities[rivals])


def _units_against(summary: Sequence[str]) -> Scorer:
    units = content_units(summary)
    return lambda sentences: share_covered(sentences, units)


SIGNALS = {
    "rouge": Signal("ROUGE", "the mean of ROUGE-1, -2 and -L of the chosen candidate", rouge_against, False),
    "pyramid": Signal("Units", "the share of content units that the chosen candidate covers", _units_against, True),
}


def of_nearest(values: Sequence[float], similarities: Matrix) -> float:
    """The candidates come best first, so those that tie are averaged: taking the first would look at the answer."""
    return fmean(np.array(values)[similarities == similarities.max()])


def _cut(sentences: Sequence[str], length: int) -> list[str]:
    kept = []
    for words in map(str.split, sentences):
        kept.append(" ".join(words[:length]))
        length = max(0, length - len(words))
    return kept
