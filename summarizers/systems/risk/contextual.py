"""`contextual` is boosted trees that re-rank sentence scores in the light of the whole contract."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import lightgbm
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from summarizers import extras
from summarizers.errors import BadInput
from summarizers.io.arrays import Arrays, nested, text_array, text_of, within
from summarizers.systems.risk import context
from summarizers.systems.risk.calibration import Calibration
from summarizers.systems.risk.case_head import PARTS, CaseHead, learnable_cases
from summarizers.systems.risk.case_scorer import Table
from summarizers.systems.risk.features import count_terms
from summarizers.systems.risk.lexicon import Lexicon, Rows
from summarizers.systems.risk.linear import Linear
from summarizers.systems.risk.passages import Passages
from summarizers.systems.risk.protocol import Assessment, Training
from summarizers.systems.risk.validation import Mask, calibrate, can_hold_out, has_both_classes, held_out, labelled
from summarizers.types import Contract, Progress, Scores, silent, stage

C = 0.3
ROUNDS = 300
TREES = {
    "objective": "binary",
    "learning_rate": 0.05,
    "num_leaves": 31,
    "extra_trees": True,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    "cat_smooth": 30,
    "cat_l2": 30,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
# Most sentences are plainly harmless. The trees see a weighted sample of those, and are several times as quick.
HARMLESS_BELOW = -1.5
HARMLESS_KEPT = 0.15


@dataclass
class ContextualModel:
    """`scorers` say whether a sentence is risky, whether it is worth any label, and (by an encoder) risky again."""

    lexicon: Lexicon
    head: CaseHead | None
    encoder: Any
    scorers: list[Linear]
    trees: lightgbm.Booster
    calibration: Calibration

    @classmethod
    def train(cls, training: Training, *, encoder: str) -> Self:
        """The trees learn from scores of services that the scorers had not seen, as every later contract will be."""
        examples, progress, seed = training.examples, training.progress, training.seed
        risky = labelled(examples).risky
        parts = list(held_out(examples, PARTS, seed))
        if len(parts) < PARTS:
            raise BadInput(f"contextual needs at least {PARTS} unrelated training services. Use tfidf, or import more.")
        passages, frozen = Passages([example.contract for example in examples]), _encoder(encoder)
        progress(0, "Counting words")
        lexicon, rows = Lexicon.learn(passages)
        judged = np.array([number in one.judgements for one in examples for number in range(len(one.risky))])
        scorers, margins = [], []
        for inputs, labels in zip(
            _inputs(rows, passages, frozen, stage(progress, 0.1, 0.2)), (risky, judged, risky), strict=False
        ):
            progress(0.2, "Scoring sentences on their own")
            scorers.append(Linear.fit(inputs, labels, c=C, seed=seed))
            margins.append(np.zeros(len(labels)))
            for held in parts:
                margins[-1][held] = Linear.fit(inputs[~held], labels[~held], c=C, seed=seed).margins(inputs[held])
        head, cases = (
            CaseHead.train(training, lexicon, rows, stage(progress, 0.3, 0.8))
            if learnable_cases(examples)
            else (None, None)
        )
        features = context.features(passages, margins, cases, head.risky if head else None)
        reranked = np.zeros(len(risky))
        for held in parts:
            progress(0.8, "Calibrating on held-out services")
            if has_both_classes(risky[~held]):
                trees = _grow(features[~held], risky[~held], margins[0][~held], Training((), seed))
                reranked[held] = _predict(trees, features[held])
        trees = _grow(features, risky, margins[0], Training((), seed, stage(progress, 0.9, 1), training.record_loss))
        calibration = calibrate(reranked, risky, unseen=can_hold_out(parts, risky))
        return cls(lexicon, head, frozen, scorers, trees, calibration)

    def margins(self, texts: Sequence[str]) -> Scores:
        rows = self.lexicon.terms.weigh(count_terms(texts))
        return (rows @ self.scorers[0].weights[: rows.shape[1]]).astype(np.float64)

    def assess(self, contract: Contract, progress: Progress = silent) -> Assessment:
        passages = Passages([contract])
        rows, margins, cases = self.on_their_own(passages, progress)
        return self.in_context(passages, margins, cases, rows.own)

    def on_their_own(self, passages: Passages, progress: Progress = silent) -> tuple[Rows, list[Scores], Table | None]:
        """These scores depend only on a sentence, its neighbours and its heading."""
        rows = self.lexicon.rows(passages)
        inputs = _inputs(rows, passages, self.encoder, progress)
        margins = [scorer.margins(own) for scorer, own in zip(self.scorers, inputs, strict=True)]
        return rows, margins, self.head.scorer.table(rows.topical, self.head.risky) if self.head else None

    def in_context(self, passages: Passages, margins: list[Scores], cases: Table | None, vectors: Any) -> Assessment:
        thresholds = self.calibration.thresholds
        features = context.features(passages, margins, cases, self.head.risky if self.head else None)
        risk = self.calibration.risk(_predict(self.trees, features))
        if self.head is None or cases is None:
            return Assessment(risk, vectors, thresholds)
        guesses = self.head.guesses(cases, passages.sentences)
        under_alpha = np.minimum(risk, thresholds.alpha * (1 + risk) / 2.001)  # And still in their own order.
        return Assessment(np.where(guesses.promise, under_alpha, risk), vectors, thresholds, guesses)

    def to_arrays(self) -> Arrays:
        return {
            **(nested("head", self.head.to_arrays()) if self.head else nested("lexicon", self.lexicon.to_arrays())),
            "encoder": text_array(self.encoder.name if self.encoder else ""),
            "signature": text_array(self.encoder.signature if self.encoder else ""),
            **{
                key: array
                for at, scorer in enumerate(self.scorers)
                for key, array in nested(f"scorer{at}", scorer.to_arrays()).items()
            },
            "trees": text_array(self.trees.model_to_string()),
            "calibration": self.calibration.to_array(),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        head = CaseHead.from_arrays(own) if (own := within("head", arrays)) else None
        lexicon = head.lexicon if head else Lexicon.from_arrays(within("lexicon", arrays))
        encoder = _encoder(text_of(arrays["encoder"]), text_of(arrays["signature"]))
        scorers = [Linear.from_arrays(within(f"scorer{at}", arrays)) for at in range(3 if encoder else 2)]
        try:
            trees = lightgbm.Booster(model_str=text_of(arrays["trees"]))
        except lightgbm.basic.LightGBMError as error:
            raise ValueError("the trees cannot be read") from error
        return cls(lexicon, head, encoder, scorers, trees, Calibration.from_array(arrays["calibration"]))


def _encoder(name: str, signature: str = "") -> Any:
    if not name:
        return None
    return extras.load("summarizers.encoders.transformer:frozen_encoder")(name, signature)


def _inputs(rows: Rows, passages: Passages, encoder: Any, progress: Progress) -> list[Any]:
    inputs = [rows.headed, rows.headed]
    if encoder:
        vectors = normalize(encoder.text_vectors(passages.texts, progress))
        inputs.append(sparse.csr_matrix(vectors))
    return inputs


def _grow(features: Table, risky: Mask, margin: Scores, training: Training) -> lightgbm.Booster:
    harmless = (margin < HARMLESS_BELOW) & ~risky
    kept = ~harmless | (np.random.default_rng(training.seed).random(len(risky)) < HARMLESS_KEPT)
    settings = TREES | {"seed": training.seed, "min_data_in_leaf": int(np.clip(risky.sum() // 20, 3, 100))}
    weights = np.where(harmless, 1 / HARMLESS_KEPT, 1)[kept]
    data = lightgbm.Dataset(
        features[kept], risky[kept], weight=weights, categorical_feature=[context.CASE_COLUMN], params=settings
    )
    trees = lightgbm.Booster(settings, data)
    for done in range(ROUNDS):
        training.progress(done / ROUNDS, "Growing the re-ranker's trees")
        trees.update()
        if done % 10 == 9:
            training.record_loss(trees.eval_train()[0][2])
    return trees.free_dataset()


def _predict(trees: lightgbm.Booster, features: Table) -> Scores:
    return np.asarray(trees.predict(features, raw_score=True, num_threads=1))
