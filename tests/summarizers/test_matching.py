"""PrivBERTSumm: its candidates, its losses and its search."""

from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
import torch
from rouge_score.rouge_scorer import RougeScorer

from summarizers.encoders.transformer import Encoder
from summarizers.systems.budget import Budget
from summarizers.systems.matching import kmeans, search
from summarizers.systems.matching.articles import Article, Candidate, assign_parts
from summarizers.systems.matching.augment.news import Story
from summarizers.systems.matching.candidates import ranked_candidates
from summarizers.systems.matching.content_units import content_units, share_covered
from summarizers.systems.matching.matcher import matching_loss
from summarizers.systems.matching.signals import SIGNALS, of_nearest
from summarizers.systems.matching.training import MatcherTrainingData, TrainedMatcher, similarities_in, train_matcher
from tests.practices import invented_news
from tests.support import contract_of


class WordEmbedding:
    """Random word vectors, summed and bent, so that a text's vector is not just the sum of its sentences'."""

    def __init__(self, seed):
        self.vectors, self.passes = np.random.default_rng(seed).normal(size=(50, 16)), 0

    def embed(self, texts):
        self.passes += len(texts)
        rows = ([int(word.strip("W.")) for word in text.split()] for text in texts)
        return np.array([np.tanh(2 * self.vectors[own].mean(axis=0)) for own in rows])

    def windows(self, text):
        return [len(text.split())]


def texts_of(count, seed):
    draw = np.random.default_rng(seed)
    return [" ".join(f"W{word}" for word in draw.integers(50, size=draw.integers(4, 12))) + "." for _ in range(count)]


def articles(count):
    plain = (Story("", row["article"], row["highlights"], 0).article() for row in invented_news(count))
    return [Article(one.sentences, one.summary, ranked_candidates(one)) for one in plain]


@pytest.mark.parametrize(
    ("gold_margin", "rank_margin", "against_gold", "between_candidates"),
    [
        # Only the second candidate passes the gold summary, and only it passes a better candidate.
        (0, 0, 0.9 - 0.8, 0.9 - 0.7),
        (0, 0.01, 0.9 - 0.8, (0.9 - 0.7 + 0.01) + (0.69 - 0.7 + 0.02)),
        (0.15, 0.3, (0.7 - 0.65) + (0.9 - 0.65) + (0.69 - 0.65), (0.2 + 0.3) + (-0.01 + 0.6) + (-0.21 + 0.3)),
    ],
)
def test_the_loss_is_the_sum_of_both_margin_losses(gold_margin, rank_margin, against_gold, between_candidates):
    loss = matching_loss(torch.tensor([0.8, 0.7, 0.9, 0.69]), torch.arange(3), gold_margin, rank_margin)
    assert loss.item() == pytest.approx(against_gold + between_candidates, abs=1e-6)


def test_a_ranking_that_is_right_by_the_margins_costs_nothing():
    assert matching_loss(torch.tensor([0.9, 0.8, 0.7, 0.6]), torch.arange(3), 0.05, 0.05).item() == 0


def test_candidates_that_cover_as_many_units_may_lie_in_either_order():
    ranks = SIGNALS["pyramid"].ranks([0.5, 1, 0.5])
    assert ranks == [1, 0, 1] and SIGNALS["rouge"].ranks([0.5, 1, 0.5]) == [1, 0, 2]
    loss = matching_loss(torch.tensor([1, 0.3, 0.6, 0.7]), torch.tensor(ranks), 0, 0.01)
    assert loss.item() == pytest.approx(0.7 - 0.6 + 0.01)


def test_a_content_unit_is_a_clause_and_a_short_piece_is_none():
    summary = ["The mayor's dog bit a clerk, and the clerk sued the town.", "Ann, 42, bakes rye bread.", "It is."]
    assert content_units(summary * 2) == [
        {"mayor", "dog", "bit", "clerk"},
        {"clerk", "su", "town"},
        {"ann", "42", "bake", "rye", "bread"},
    ]


@pytest.mark.parametrize(
    ("extract", "share"),
    [
        (["A storm flooded the old harbour."], 1 / 2),
        (["A storm flooded the harbour.", "Storms flood harbours."], 1 / 2),
        (["Storms flood harbours.", "At last the ferry stopped."], 1),
        (["A storm came.", "The harbour is old.", "Fields flooded."], 0),
        (["The old storm."], 0),
    ],
)
def test_a_unit_counts_once_and_only_if_one_sentence_has_most_of_it(extract, share):
    assert (
        share_covered(extract, content_units(["A storm flooded the old harbour.", "Ferries stopped today."])) == share
    )


def test_at_equal_length_a_long_candidate_loses_its_end_and_a_pair_cannot_be_chosen():
    lines = ["Rain fell.", "Wind blew.", "Ferries stopped.", "Many people waited all day until ferries stopped."]
    article = Article(lines, [lines[0], lines[2]], [Candidate(one, 0) for one in ((0, 2), (0, 1, 2), (0, 1, 3))])
    assert SIGNALS["pyramid"].scores(article) == [1, 1, 1]
    assert SIGNALS["pyramid"].at_equal_length(article, np.array([0.9, 0.1, 0.2])) == 1 / 2
    assert SIGNALS["pyramid"].at_equal_length(article, np.array([0.9, 0.2, 0.1])) == 1


def test_each_signal_teaches_its_own_order(tiny_encoder):
    """The first sentence has more of the summary's words, and only the second has most of a unit's."""
    lines = ["Shop opens visitor brings.", "Tea bread we sell your records on monday all is well."]
    plain = Article(lines, ["Shop opens green door.", "Visitor brings warm phone.", "Tea bread."])
    rouges = [SIGNALS["rouge"].against(plain.summary)([line]) for line in lines]
    assert rouges[0] > rouges[1]
    article = Article(lines, plain.summary, [Candidate((at,), rouge) for at, rouge in enumerate(rouges)])
    for signal, best in (("rouge", 0), ("pyramid", 1)):
        options = {"encoder": str(tiny_encoder), "rate": 0.01, "epochs": 30, "rank_margin": 0.2, "signal": signal}
        trained = train_matcher(MatcherTrainingData([article], [], [article]), options, "toy")
        assert similarities_in(trained.model.embed(article.texts)).argmax() == best
        figures = {figure.name: figure.value for figure in trained.card.figures}
        assert figures["After training"] == pytest.approx([rouges[0], 1 / 3][best])


def test_the_20_candidates_are_ranked_by_the_reference_librarys_rouge():
    (article,), scorer = articles(1), RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)

    def rouge(numbers):
        extract = "\n".join(article.sentences[number] for number in numbers)
        return fmean(score.fmeasure for score in scorer.score("\n".join(article.summary), extract).values())

    best = sorted(sorted(range(len(article.sentences)), key=lambda number: -rouge([number]))[:5])
    expected = {numbers: rouge(numbers) for size in (2, 3) for numbers in combinations(best, size)}
    assert dict(article.candidates) == pytest.approx(expected) and len(expected) == 20
    assert [one.rouge for one in article.candidates] == pytest.approx(sorted(expected.values(), reverse=True))


def test_an_embedding_that_cannot_tell_candidates_apart_is_not_credited_with_the_best():
    assert of_nearest([0.9, 0.1], similarities_in(np.ones((4, 2)))) == pytest.approx(0.5)


def test_articles_are_split_alike_in_any_order():
    keys = [f"article {number}" for number in range(1000)]
    parts = assign_parts(keys)
    assert parts == assign_parts(keys[::-1])
    assert [list(parts.values()).count(part) for part in ("train", "validation", "test")] == [720, 80, 200]


def test_training_improves_the_choice_on_unseen_articles_and_survives_its_file(tiny_encoder):
    every, options = articles(60), {"encoder": str(tiny_encoder), "rate": 0.003, "epochs": 12}
    trained = train_matcher(MatcherTrainingData(every[:35], every[35:40], every[40:]), options, "toy")
    figures = {figure.name: figure for figure in trained.card.figures}
    assert figures["Gain from training"].ci[0] > 0
    assert trained.card.losses[-1] < trained.card.losses[0]
    opened = TrainedMatcher.from_bytes(trained.to_bytes(), "toy").model
    assert opened.embed(["All is well."]).shape == (1, 5 * 32)
    chosen = (one.candidates[similarities_in(opened.embed(one.texts)).argmax()] for one in every[40:])
    assert fmean(one.rouge for one in chosen) == pytest.approx(figures["After training"].value)


@pytest.mark.parametrize("most_enumerated", [0, 5000], ids=["beam", "all"])
def test_the_search_finds_what_enumeration_does(most_enumerated, monkeypatch):
    monkeypatch.setattr(search, "MOST_ENUMERATED", most_enumerated)
    for seed in range(10):
        texts, embedding = texts_of(12, seed), WordEmbedding(seed)
        subsets = list(combinations(range(12), 4))
        rows = embedding.embed([" ".join(texts[at] for at in subset) for subset in subsets])
        nearest = (rows @ embedding.embed([" ".join(texts)])[0] / np.linalg.norm(rows, axis=1)).argmax()
        assert search.best_subset(texts, [1] * 12, 4, embedding, 48) == subsets[nearest]


@pytest.mark.parametrize("count", [60, 300])
def test_a_long_category_costs_one_pass_a_sentence_and_a_fixed_number_more(count):
    embedding, contract = WordEmbedding(0), contract_of("\n".join(texts_of(count, 0)))
    assert len(search.select(contract, Budget(0.1, "ratio"), embedding=embedding, passes=48)) == count // 10
    assert embedding.passes <= count + 48 + 3


def test_a_text_longer_than_the_encoder_takes_is_pooled_over_all_of_it(tiny_encoder):
    encoder, halves = Encoder(str(tiny_encoder)), ["tea " * 400, "bread " * 400]
    whole, *parts = encoder.text_vectors(["".join(halves), *halves])
    assert whole == pytest.approx(np.mean(parts, axis=0), abs=0.02)
    assert whole != pytest.approx(parts[0], abs=0.02)


def test_k_means_takes_the_middle_sentence_of_each_cluster():
    embedding = WordEmbedding(0)
    embedding.vectors[:6] = np.array([-0.4, -0.3, -0.2, 0.2, 0.3, 0.4])[:, None]
    contract = contract_of("\n".join(f"W{word} W{word}." for word in range(6)))
    assert kmeans.select(contract, Budget(2, "sentences"), embedding=embedding, seed=0) == [1, 4]
