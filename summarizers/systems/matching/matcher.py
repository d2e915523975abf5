"""A matcher is PrivBERTSumm's Siamese encoder, halved and frozen, under two linear layers that learn to rank
summaries.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np
import torch
from torch import nn

from summarizers.encoders.fitting import Stepper
from summarizers.encoders.heads import Head, Headed, copy_of_weights
from summarizers.encoders.transformer import Encoder, frozen_encoder
from summarizers.systems.matching.articles import Article
from summarizers.systems.matching.embedding import Matrix
from summarizers.systems.matching.signals import SIGNALS, of_nearest
from summarizers.systems.matching.training import (
    ENCODER_ALONE,
    TRAINED,
    UNTRAINED,
    MatcherTrainingData,
    similarities_in,
)
from summarizers.types import Progress, stage

TIMES_AS_WIDE = 5
BATCH = 16
ENCODED_AT_ONCE = 20


@dataclass(frozen=True)
class Untrained:
    encoder: Encoder

    def embed(self, texts: Sequence[str]) -> Matrix:
        return self.encoder.text_vectors(texts)

    def windows(self, text: str) -> list[int]:
        return list(map(len, self.encoder.windows([text])[0]))


def untrained(name: str, *, halved: bool) -> Untrained:
    return Untrained(frozen_encoder(name, halved=halved))


def matching_loss(
    similarities: torch.Tensor, ranks: torch.Tensor, gold_margin: float, rank_margin: float
) -> torch.Tensor:
    """The loss comes from the cosines to an article of its own summary and then of its candidates.

    The best candidate has rank 0. Two of the same rank may lie in either order.
    """
    gold, candidates = similarities[0], similarities[1:]
    gaps = ranks[:, None] - ranks[None, :]
    pairs = (candidates[:, None] - candidates[None, :] + gaps * rank_margin)[gaps > 0]
    return (candidates - gold + gold_margin).relu().sum() + pairs.relu().sum()


class Matcher(Headed):
    @classmethod
    def new_head(cls, width: int, outputs: int) -> Head:
        return Head(width, outputs, outputs, nn.Identity())

    @classmethod
    def train(
        cls,
        training_data: MatcherTrainingData,
        *,
        encoder: str,
        epochs: int,
        rate: float,
        gold_margin: float,
        rank_margin: float,
        signal: str,
    ) -> tuple[Self, dict[str, list[Matrix]]]:
        """It keeps the epoch that chooses best for the validation articles, by its own signal.

        Also returned are the cosines of each test article to its candidates, at each stage of its making.
        """
        frozen, articles = (
            frozen_encoder(encoder, halved=True),
            [*training_data.fitting, *training_data.validation, *training_data.test],
        )
        vectors = _encoded(frozen, articles, stage(training_data.progress, 0, 0.8))
        fitting, tested = vectors[: len(training_data.fitting)], vectors[len(articles) - len(training_data.test) :]
        validation = vectors[len(fitting) : len(articles) - len(tested)]
        taught = SIGNALS[signal]
        ranks = [torch.tensor(taught.ranks(taught.scores(one)), device=frozen.device) for one in training_data.fitting]
        validation_scores = list(map(taught.scores, training_data.validation))
        torch.manual_seed(training_data.seed)
        head = cls.new_head(frozen.width, TIMES_AS_WIDE * frozen.width).to(frozen.device)
        head.standardise_like(np.concatenate(fitting))

        def similarities(own: Sequence[Matrix]) -> list[Matrix]:
            return [similarities_in(head.read(rows)) for rows in own]

        def loss(numbers: Sequence[int]) -> torch.Tensor:
            rows = torch.from_numpy(np.concatenate([fitting[number] for number in numbers])).to(frozen.device)
            embedded = nn.functional.normalize(head(rows)).split([len(fitting[number]) for number in numbers])
            return torch.stack(
                [
                    matching_loss(one[1:] @ one[0], ranks[number], gold_margin, rank_margin)
                    for number, one in zip(numbers, embedded, strict=True)
                ]
            ).sum()

        stages = {ENCODER_ALONE: list(map(similarities_in, tested)), UNTRAINED: similarities(tested)}
        stepper = Stepper(torch.optim.AdamW(head.parameters(), lr=rate, fused=True), frozen.device, loss)
        random, best = np.random.default_rng(training_data.seed), -1.0
        for epoch in range(epochs):
            order, losses = random.permutation(len(fitting)).tolist(), []
            for start in range(0, len(order), BATCH):
                share = (epoch + start / len(order)) / epochs
                training_data.progress(0.8 + 0.2 * share, f"Epoch {epoch + 1} of {epochs}, on {frozen.device}")
                losses.append(stepper.step(order[start : start + BATCH]))
            training_data.record_loss(fmean(losses))
            if (score := fmean(list(map(of_nearest, validation_scores, similarities(validation))) or [0])) >= best:
                best, kept = score, copy_of_weights(head)
        head.load_state_dict(kept)
        return cls(frozen, head), stages | {TRAINED: similarities(tested)}

    def embed(self, texts: Sequence[str]) -> Matrix:
        return self.head.read(self.encoder.text_vectors(texts))

    def windows(self, text: str) -> list[int]:
        return Untrained(self.encoder).windows(text)


def _encoded(encoder: Encoder, articles: Sequence[Article], progress: Progress) -> list[Matrix]:
    """The encoder is frozen, so this is done once, and its cache lets a stopped run go on."""
    vectors: list[Matrix] = []
    for start in range(0, len(articles), ENCODED_AT_ONCE):
        progress(start / len(articles), f"Encoding article {start + 1:,} of {len(articles):,}, on {encoder.device}")
        texts = [article.texts for article in articles[start : start + ENCODED_AT_ONCE]]
        rows = encoder.text_vectors([text for own in texts for text in own])
        vectors += np.split(rows, np.cumsum(list(map(len, texts)))[:-1])
    return vectors
