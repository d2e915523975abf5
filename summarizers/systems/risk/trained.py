from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import isnan
from typing import Self

from summarizers.corpora.overlap import fingerprints
from summarizers.documents.languages import LEAST_SHARE, language_of
from summarizers.extras import encoder_precision
from summarizers.io import model_files
from summarizers.io.arrays import nested, text_of, within
from summarizers.systems.registry import DEFAULT, RISK_MODELS, SUBJECTS
from summarizers.systems.risk import shipped
from summarizers.systems.risk.card import Card
from summarizers.systems.risk.case_head import CaseHead, learnable_cases
from summarizers.systems.risk.checking import checked
from summarizers.systems.risk.passages import kept_with_contract
from summarizers.systems.risk.protocol import Assessment, RiskModel, Training
from summarizers.systems.risk.readability import MULTILINGUAL_READS, check_readable, foreign_sentences, silenced
from summarizers.systems.system import System
from summarizers.types import Contract, Example, Progress, silent, stage


@dataclass(frozen=True)
class Provenance:
    dataset: str
    snapshot: str
    credit: str = ""


@dataclass(frozen=True)
class Trained:
    """`fingerprints` let the leak guard recognise a training document. `head` serves a model that has none inside."""

    model: RiskModel
    card: Card
    fingerprints: Sequence[Sequence[int]]
    head: CaseHead | None = None

    def assess(self, contract: Contract, progress: Progress = silent) -> Assessment:
        assessment = self.model.assess(contract, progress)
        return checked(replace(assessment, guesses=self.head.read(contract)) if self.head else assessment, contract)

    def read(self, contract: Contract, progress: Progress = silent) -> Assessment:
        """Assess for a reader, who is told nothing of text that the model cannot read. It may raise Unreadable."""
        check_readable(self.card, contract)
        return silenced(self.assess(contract, progress), foreign_sentences(self.card, contract))

    @property
    def case_head(self) -> CaseHead | None:
        return self.head or getattr(self.model, "head", None)

    def to_bytes(self) -> bytes:
        head = self.head.to_arrays() if self.head else {}
        weights = {**nested("model", self.model.to_arrays()), **nested("head", head)}
        return model_files.pack(self.card.to_json(), self.fingerprints, weights)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        with model_files.unpacked(data, name) as arrays:
            card = Card.from_json(text_of(arrays["card"]))
            method = SUBJECTS if card.method == SUBJECTS.name else RISK_MODELS[card.method]
            model = method.load().from_arrays(within("model", arrays))
            head = CaseHead.from_arrays(own) if (own := within("head", arrays)) else None
            return cls(model, card, model_files.fingerprints_of(arrays), head)


def train(system: System, training: Training, provenance: Provenance, *, with_cases: bool = True) -> Trained:
    """`with_cases` adds a case head to a model that has none, if the labels have cases."""
    method, examples = system.method, training.examples
    if method is None:
        raise ValueError(f"{system.name} has no model to train")
    training, losses = training.keeping_losses()
    cases = learnable_cases(examples) if with_cases or method.has_case_head else []
    adds_head, settings = bool(cases) and not method.has_case_head, method.settings(system.options)
    own = replace(training, progress=stage(training.progress, 0, 0.6 if adds_head else 1))
    model: RiskModel = method.load().train(own, **settings)
    head = CaseHead.train_alone(training, stage(training.progress, 0.6, 1)) if adds_head else None
    seen = [*examples, *training.case_examples]
    precision = model.calibration.average_precision
    card = Card(
        method=method.name,
        options=settings,
        seed=training.seed,
        dataset=provenance.dataset,
        snapshot=provenance.snapshot,
        services=list(dict.fromkeys(example.service for example in seen)),
        sentences=sum(len(example.risky) for example in examples),
        risky_sentences=sum(int(example.risky.sum()) for example in examples),
        threshold=model.calibration.thresholds.flag,
        alpha=model.calibration.thresholds.alpha,
        held_out_average_precision=None if isnan(precision) else precision,
        losses=losses,
        credit=provenance.credit,
        language=" ".join(MULTILINGUAL_READS if method is SUBJECTS else languages_taught(examples)),
        cases=[replace(case, description="") for case in cases],
        precision=encoder_precision() if settings.get("encoder") else "",
    )
    return Trained(model, card, [codes for example in seen for codes in _fingerprints(example.contract)], head)


_fingerprints = kept_with_contract(fingerprints)


def languages_taught(examples: Sequence[Example]) -> list[str]:
    """A few stray documents do not teach their language."""
    counts = Counter(language for example in examples for language in _languages_in(example.contract))
    return [language for language, count in counts.most_common() if count >= LEAST_SHARE * max(counts.values())]


@kept_with_contract
def _languages_in(contract: Contract) -> list[str]:
    return [language for document in contract.documents if (language := language_of(document.text))]


def default() -> Trained:
    return shipped_with_package(DEFAULT)


@cache
def shipped_with_package(name: str) -> Trained:
    return Trained.from_bytes(shipped.path_of(name).read_bytes(), name)
