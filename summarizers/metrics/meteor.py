"""NLTK's METEOR, handed a stemmer and a thesaurus that remember their answers."""

from collections.abc import Sequence
from functools import lru_cache
from types import SimpleNamespace

from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.translate.meteor_score import single_meteor_score

from summarizers.metrics.stemming import stem

STEMMER = SimpleNamespace(stem=stem)


class Thesaurus:
    """Stands in for WordNet with one synset for each word, which holds the lemmas of all of its real ones."""

    def __init__(self, wordnet: WordNetCorpusReader | None) -> None:
        self._wordnet = wordnet
        self.synsets = lru_cache(maxsize=100_000)(self._merged)

    def _merged(self, word: str) -> list[SimpleNamespace]:
        synsets = self._wordnet.synsets(word) if self._wordnet else []
        lemmas = {lemma.name(): lemma for synset in synsets for lemma in synset.lemmas() if "_" not in lemma.name()}
        return [SimpleNamespace(lemmas=lemmas.values)] if lemmas else []


def meteor(candidate: Sequence[str], reference: Sequence[str], thesaurus: Thesaurus) -> float:
    return float(single_meteor_score(reference, candidate, stemmer=STEMMER, wordnet=thesaurus))
