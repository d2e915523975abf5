import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal, NamedTuple, Self

from summarizers.corpora.overlap import FINGERPRINT_SIZE
from summarizers.documents.languages import language_of
from summarizers.documents.sentences import sentences_of
from summarizers.entries import Value
from summarizers.extras import encoder_precision
from summarizers.io import model_files
from summarizers.io.arrays import nested, text_of, within
from summarizers.metrics.base import Scorable, main_figure
from summarizers.metrics.registry import build_metrics
from summarizers.systems.categories.card import Figure, PracticeCard
from summarizers.systems.registry import REWRITING
from summarizers.systems.rewriting.checking import checker_named, entailment, keeps_to
from summarizers.systems.rewriting.leaks import bare_phrases, clause_arrays
from summarizers.systems.rewriting.pairs import Pair, apart_from, pairs_of
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Provenance, languages_taught
from summarizers.types import Contract, Example, Progress, stage

HELD_OUT_ONE_IN = 10
MOST_MEASURED = 100


class Line(NamedTuple):
    """A line is the model's `rewrite` of a numbered `part` of the clause, its `case`'s line, or a `quote`."""

    text: str
    kind: Literal["rewrite", "case", "quote"]
    entailment: float | None = None
    part: int = 0


@dataclass(frozen=True)
class TrainedRewriter:
    model: Any
    card: PracticeCard

    @property
    def checker(self) -> str:
        return str(self.card.options["checker"])

    def can_read(self, clause: str) -> bool:
        language = language_of(clause)
        return (not language or language in self.card.languages) and self.model.can_read(clause)

    @property
    def signature(self) -> str:
        start = f"start:{self.model.start[:12]}|" * bool(self.model.start)
        return f"{start}checker-weights:{checker_named(self.checker).signature[:12]}"

    def line_for(
        self, clause: str, parts: Sequence[str], case_line: str = "", fits: Callable[[str], bool] = bool
    ) -> Line | None:
        """Return the likeliest rewrite that one of the clause's parts bears out, or else the case's line."""
        rewrites = self.model.rewrites(clause) if self.can_read(clause) else []
        for text in filter(fits, rewrites):
            sources = [at for at, part in enumerate(parts) if keeps_to(part, text)]
            for at in sources[:1]:
                if probability := entailment([parts[at], clause], text, self.checker):
                    return Line(text, "rewrite", probability, at)
        if case_line and fits(case_line) and (probability := entailment([clause], case_line, self.checker)):
            return Line(case_line, "case", probability)
        return None

    def to_bytes(self, training: Sequence[Example]) -> bytes:
        documents = (document for example in training for document in example.contract.documents)
        known = [bare_phrases(document.text)[:FINGERPRINT_SIZE].tolist() for document in documents]
        weights = {**nested("model", self.model.to_arrays()), **clause_arrays(self.model.learnt)}
        return model_files.pack(self.card.to_json(), known, weights)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with model_files.unpacked(data, name) as arrays:
            card = PracticeCard.from_json(text_of(arrays["card"]))
            return cls(REWRITING.load().from_arrays(within("model", arrays)), card)


def train_for_fold(
    training: Training, options: Mapping[str, Value], provenance: Provenance, tested: Iterable[Contract]
) -> TrainedRewriter:
    texts = (document.text for contract in tested for document in contract.documents)
    return _trained(apart_from(pairs_of(training.examples), texts), training, options, provenance)


def train_rewriter(training: Training, options: Mapping[str, Value], provenance: Provenance) -> TrainedRewriter:
    """A tenth of the groups are held out, to measure it for its card."""
    pairs = pairs_of(training.examples)
    groups = sorted({pair.group for pair in pairs}, key=lambda group: hashlib.sha256(group.encode()).digest())
    held = set(groups[: len(groups) // HELD_OUT_ONE_IN])
    test = sorted(
        (one for one in pairs if one.group in held), key=lambda one: hashlib.sha256(one.clause.encode()).digest()
    )
    test = test[:MOST_MEASURED]
    fitting = apart_from([pair for pair in pairs if pair.group not in held], (pair.clause for pair in test))
    trained = _trained(fitting, replace(training, progress=stage(training.progress, 0, 0.8)), options, provenance)
    figures = _figures(trained, test, stage(training.progress, 0.8, 1)) if test else []
    measured_on = f"{len(test):,} pairs from services that were held out"
    return replace(trained, card=replace(trained.card, measured_on=measured_on, figures=figures))


def _trained(
    pairs: Sequence[Pair], training: Training, options: Mapping[str, Value], provenance: Provenance
) -> TrainedRewriter:
    own, losses = training.keeping_losses()
    settings = REWRITING.settings(options)
    checker_named(str(settings["checker"]))  # If it cannot be loaded, say so before the training.
    model = REWRITING.load().train(pairs, own, **REWRITING.arguments(options))
    card = PracticeCard(
        method=REWRITING.name,
        options=settings,
        seed=training.seed,
        dataset=provenance.dataset,
        trained_on=f"{len(model.learnt):,} pairs of a clause and its plain English",
        credit=provenance.credit,
        losses=losses,
        measured_on="",
        figures=[],
        snapshot=provenance.snapshot,
        services=[example.service for example in training.examples],
        languages=languages_taught(training.examples),
        precision=encoder_precision(training=True),
    )
    return TrainedRewriter(model, card)


def _figures(trained: TrainedRewriter, test: Sequence[Pair], progress: Progress) -> list[Figure]:
    def rouge(texts: Sequence[str]) -> list[float]:
        items = [Scorable(text, pair.plain, pair.clause) for text, pair in zip(texts, test, strict=True)]
        return [main_figure(scores["rougeLsum"]) for scores in build_metrics()["rouge"].score(items)]

    lines: list[Line | None] = []
    for pair in test:
        progress(len(lines) / len(test), "Rewriting the clauses that were held out")
        lines.append(trained.line_for(pair.clause, sentences_of(pair.clause)))
    shown = [line.text if line else one.clause for line, one in zip(lines, test, strict=True)]
    values = {
        "Share that got a rewrite": [float(bool(line)) for line in lines],
        "ROUGE-L of what it shows": rouge(shown),
        "ROUGE-L of the clause": rouge([pair.clause for pair in test]),
    }
    return [Figure(name, fmean(own)) for name, own in values.items()]
