from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from summarizers.corpora.overlap import fingerprints
from summarizers.documents import segments
from summarizers.documents.languages import language_of, languages_of
from summarizers.extras import encoder_precision
from summarizers.io import model_files
from summarizers.io.arrays import nested, text_of, within
from summarizers.systems.categories.card import Figure, PracticeCard
from summarizers.systems.categories.protocol import CategoryModel, Marks, TrainingData, micro_f1, or_likeliest
from summarizers.systems.categories.splits import fitting_and_validation
from summarizers.systems.registry import CLASSIFIERS
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Provenance, languages_taught
from summarizers.systems.system import System
from summarizers.types import Contract, Example, Progress, Scheme, Segment, silent, stage


@dataclass(frozen=True)
class Classifier:
    """With `at_least_one`, a segment that reaches no category is given its likeliest."""

    model: CategoryModel
    card: PracticeCard
    at_least_one: bool

    def classify(self, texts: Sequence[str], progress: Progress = silent) -> list[tuple[str, ...]]:
        margins = self.model.margins(texts, progress)
        return self._named(or_likeliest(margins) if self.at_least_one else margins > 0)

    def predict(self, contract: Contract, spans: Sequence[Segment] = (), progress: Progress = silent) -> list[Segment]:
        """Return the contract's segments, or the given ones. Each gets a category if the model reads its language."""
        spans = spans or segments.segments_of(contract)
        texts = [segments.text_of(span, contract) for span in spans]
        languages = [list(languages_of(document.text)) for document in contract.documents]
        found = zip(spans, texts, self._named(or_likeliest(self.model.margins(texts, progress))), strict=True)
        return [
            Segment(span.document, span.start, span.end, own if self._reads(text, languages[span.document]) else ())
            for span, text, own in found
        ]

    def to_bytes(self, training: Sequence[Example]) -> bytes:
        weights = {**nested("model", self.model.to_arrays()), "at_least_one": np.array([self.at_least_one])}
        known = [codes for example in training for codes in fingerprints(example.contract)]
        return model_files.pack(self.card.to_json(), known, weights)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with model_files.unpacked(data, name) as arrays:
            card = PracticeCard.from_json(text_of(arrays["card"]))
            model = CLASSIFIERS[card.method].load().from_arrays(within("model", arrays))
            return cls(model, card, bool(arrays["at_least_one"][0]))

    def _reads(self, text: str, of_document: Sequence[str]) -> bool:
        """A text that is too short to tell is in its document's main language. A card that names none reads all."""
        known = set(self.card.languages)
        return not known or known.issuperset(of_document) or (language_of(text) or of_document[0]) in known

    def _named(self, marks: Marks) -> list[tuple[str, ...]]:
        return [tuple(self.card.categories[at] for at in np.flatnonzero(row)) for row in marks]


def train_classifier(
    system: System, training: Training, scheme: Scheme, provenance: Provenance, *, published: bool = False
) -> Classifier:
    method = system.classifier
    if method is None or system.stored:
        raise ValueError(f"{system.name} has no classifier to train")
    training, losses = training.keeping_losses()
    fitting, validation = fitting_and_validation(training.examples, scheme, training.seed, published=published)
    training_data = TrainingData(
        fitting, validation, training.seed, stage(training.progress, 0, 0.97), training.record_loss
    )
    model: CategoryModel = method.load().train(training_data, **system.settings)
    margins = model.margins(validation.texts, stage(training.progress, 0.97, 1))
    plain, filled = (micro_f1(chosen, validation.marks) for chosen in (margins > 0, or_likeliest(margins)))
    at_least_one = system.is_neural and filled > plain  # The SVMs stay as the article has them.
    card = PracticeCard(
        method=method.name,
        options=system.settings,
        seed=training.seed,
        dataset=provenance.dataset,
        trained_on=f"{len(fitting.texts):,} segments, labelled with {scheme.title}",
        credit=provenance.credit,
        losses=losses,
        measured_on=f"{len(validation.texts):,} validation segments, which also chose its settings",
        figures=[Figure("Micro-F1", filled if at_least_one else plain)],
        snapshot=provenance.snapshot,
        services=[example.service for example in training.examples],
        categories=list(scheme.categories),
        languages=languages_taught(training.examples),
        precision=encoder_precision() if system.is_neural else "",
    )
    return Classifier(model, card, at_least_one)
