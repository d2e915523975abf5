from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean

from summarizers.metrics.rouge import Prepared, rouge
from summarizers.metrics.titles import ROUGES
from summarizers.systems.matching.articles import Article, Candidate

BEST_SENTENCES = 5
SIZES = (2, 3)


def rouge_against(summary: Sequence[str]) -> Callable[[Sequence[str]], float]:
    """Return what gives an extract's mean of ROUGE-1, -2 and -L."""
    gold = Prepared("\n".join(summary), stemmed=True)

    def score(sentences: Sequence[str]) -> float:
        scores = rouge(Prepared("\n".join(sentences), stemmed=True), gold)
        return fmean(scores[name].f for name in ROUGES)

    return score


def ranked_candidates(article: Article) -> list[Candidate]:
    """Return the 20 pairs and triples of its five best sentences, the best first. A short article has fewer."""
    score = rouge_against(article.summary)

    def candidate(numbers: tuple[int, ...]) -> Candidate:
        return Candidate(numbers, score([article.sentences[number] for number in numbers]))

    distinct = sorted({text: number for number, text in enumerate(article.sentences)}.values())
    best = sorted(sorted(distinct, key=lambda number: -candidate((number,)).rouge)[:BEST_SENTENCES])
    candidates = [candidate(numbers) for size in SIZES for numbers in combinations(best, size)]
    return sorted(candidates, key=lambda one: -one.rouge)
