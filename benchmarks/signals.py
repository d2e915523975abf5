"""Matchers that learn from ROUGE and from content units are compared on the same articles and seeds, by both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.measuring import Figure
from benchmarks.policies import data_folder
from summarizers.corpora.published_split import TEST, TRAIN, VALIDATION
from summarizers.stats import bootstrap
from summarizers.systems.matching.articles import Article, assign_parts
from summarizers.systems.matching.augment.news import read_stories
from summarizers.systems.matching.candidates import ranked_candidates
from summarizers.systems.matching.embedding import Matrix
from summarizers.systems.matching.signals import SIGNALS, of_nearest
from summarizers.systems.matching.training import TRAINED, MatcherTrainingData
from summarizers.systems.registry import ENCODER, MATCHING

SEEDS = 2


def run() -> Iterator[Figure]:
    fitting, validation, test = _articles()
    train = MATCHING.load().train
    yield Figure("Test articles", len(test), "", detail=f"({len(fitting)} train, {len(validation)} choose the epoch)")
    # Where all candidates tie, their scores are averaged.
    results = {"at random": [_measures(test, [np.zeros(len(one.candidates)) for one in test])]}
    for signal in SIGNALS:
        settings = MATCHING.settings({"encoder": ENCODER.default, "signal": signal})
        runs = (train(MatcherTrainingData(fitting, validation, test, seed), **settings) for seed in range(SEEDS))
        results[signal] = [_measures(test, stages[TRAINED]) for _, stages in runs]
    for measure in results["at random"][0]:
        values = {name: np.array([one[measure] for one in runs]) for name, runs in results.items()}
        for one, other in (("rouge", "at random"), ("pyramid", "at random"), ("pyramid", "rouge")):
            values[f"{one} less {other}"] = values[one] - values[other]
        for name, by_seed in values.items():
            mean, low, high = bootstrap.mean(by_seed.mean(axis=0))
            seeds = ", ".join(f"{one:.3f}" for one in by_seed.mean(axis=1))
            yield Figure(f"{measure}, {name}", mean, "", detail=f"{mean:.3f} ({low:.3f} to {high:.3f}); seeds {seeds}")


def _articles() -> list[list[Article]]:
    """Return the parts that `privsum articles filter` makes at thresholds of 0."""
    (path,) = data_folder("cnndm").glob("*.csv")
    plain = {story.key: story.article() for story in read_stories(path, path.name)}
    parts = assign_parts(plain)
    ranked = {key: replace(plain[key], candidates=ranked_candidates(plain[key])) for key in sorted(plain)}
    return [
        [one for key, one in ranked.items() if parts[key] == part and len(one.candidates) > 1]
        for part in (TRAIN, VALIDATION, TEST)
    ]


def _measures(test: Sequence[Article], similarities: Sequence[Matrix]) -> dict[str, list[float]]:
    """Return each test article's value of each measure."""
    measures = {}
    for signal in SIGNALS.values():
        measures[f"{signal.title} at equal length"] = list(map(signal.at_equal_length, test, similarities))
        measures[f"{signal.title} at any length"] = list(map(of_nearest, map(signal.scores, test), similarities))
    words = ([len(" ".join(extract).split()) for extract in one.extracts] for one in test)
    return measures | {"Words at any length": list(map(of_nearest, words, similarities))}
