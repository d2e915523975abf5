"""`pretrain` is PrivBERT's recipe: an encoder goes on with its masked-language training, on policies."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from summarizers import extras
from summarizers.corpora.overlap import fingerprints
from summarizers.encoders.stored import arrays_of, as_folder, stored_encoder
from summarizers.entries import Value
from summarizers.errors import BadInput
from summarizers.extras import encoder_precision
from summarizers.io import model_files
from summarizers.io.arrays import text_of
from summarizers.io.scratch import Spool
from summarizers.stats import bootstrap
from summarizers.systems.categories.card import Figure, PracticeCard
from summarizers.systems.registry import PRETRAINING
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Provenance
from summarizers.types import Example, Progress, Scores, stage

HELD_OUT_ONE_IN, MOST_HELD_OUT = 10, 100


@dataclass(frozen=True)
class PretrainedEncoder:
    """`data` is its model file."""

    data: bytes
    card: PracticeCard

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        """It is loaded once, to check it."""
        with as_folder(data, name) as folder:
            extras.load("summarizers.encoders.transformer:Encoder")(folder)
        return cls(data, _card_and_fingerprints(data, name)[0])


def held_out_groups(examples: Sequence[Example], met: Collection[str] = ()) -> list[str]:
    """Return a tenth of the groups, in an order that their names fix. None has a service that the encoder has `met`."""
    group_of = {one.service: _group(one) for one in examples}
    groups = set(group_of.values())
    unmet = groups - {group_of[service] for service in met if service in group_of}
    order = sorted(unmet, key=lambda group: hashlib.sha256(f"held out:{group}".encode()).digest())
    return order[: min(-(-len(groups) // HELD_OUT_ONE_IN), MOST_HELD_OUT, len(groups) - 1)]


@contextmanager
def pretrained(training: Training, options: Mapping[str, Value], source: Provenance) -> Iterator[PretrainedEncoder]:
    """Its checkpoint is kept until the block has ended well, so that a failure to store it loses no training."""
    settings, progress = PRETRAINING.settings(options), training.progress
    name = str(settings["encoder"])
    met, known = _met_before(name)
    held_out = held_out_groups(training.examples, met)
    progress(0, f"Loading {name}")
    model = PRETRAINING.load()(name, settings["tokens"], training.seed)
    by_group, fitting = _windows(model, training.examples, stage(progress, 0, 0.02)), []
    for one in training.examples:
        if _group(one) not in held_out:
            fitting.append(one.service)
            known += (array("q", codes) for codes in fingerprints(one.contract))
    tested = Spool(list(by_group.pop(group, ())) for group in held_out)
    if not (windows := Spool(window for own in by_group.values() for window in own)):
        raise BadInput(f"{source.dataset} has no text to train on outside its test split. Import more policies.")
    checkpoint = model.checkpoint_for(windows, settings)
    before = _measured(model, tested, stage(progress, 0.02, 0.05))
    schedule = {key: settings[key] for key in ("epochs", "rate", "batch")}
    losses = model.fit(windows, checkpoint, stage(progress, 0.05, 0.96), training.record_loss, **schedule)
    after = _measured(model, tested, stage(progress, 0.96, 0.99))
    card = PracticeCard(
        method=PRETRAINING.name,
        options=settings,
        seed=training.seed,
        dataset=source.dataset,
        trained_on=f"{sum(map(len, windows)):,} tokens of {len(fitting):,} service{'s' * (len(fitting) > 1)}",
        credit=source.credit,
        losses=losses,
        measured_on=_measured_on(len(training.examples) - len(fitting), int(after[:, 1].sum()), model.came_with_head),
        figures=loss_figures(before if model.came_with_head else None, after),
        snapshot=source.snapshot,
        services=sorted({*met, *fitting}),
        precision=encoder_precision(training=True),
    )
    yield PretrainedEncoder(model_files.pack(card.to_json(), known, arrays_of(model.save)), card)
    checkpoint.discard()


def loss_figures(before: Scores | None, after: Scores) -> list[Figure]:
    """Each has a row for each group, with its summed loss and its masked tokens. The interval is over the groups."""
    kept = after[:, 1] > 0
    if not kept.any():
        return []
    sums = {"Loss after": after[:, 0]}
    if before is not None:
        sums = {"Loss before": before[:, 0], **sums, "Fall in loss": before[:, 0] - after[:, 0]}
    weights = bootstrap.weights(int(kept.sum()))
    estimates = {
        name: bootstrap.estimate(weights @ own[kept] / (weights @ after[kept, 1])) for name, own in sums.items()
    }
    return [Figure(name, mean, [low, high] if kept.sum() > 1 else []) for name, (mean, low, high) in estimates.items()]


def _measured_on(services: int, tokens: int, came_with_head: bool) -> str:
    phrase = f"{tokens:,} masked tokens of {services:,} held-out service{'s' * (services != 1)}, in nats a token"
    return phrase if came_with_head else f"{phrase}. The encoder came with no head to guess them, so has no loss before"


def _measured(model: Any, groups: Sequence[Sequence[Any]], progress: Progress) -> Scores:
    rows = []
    for number, windows in enumerate(groups):
        progress(number / len(groups), "Measuring the loss on held-out policies")
        rows.append(model.measure(windows))
    return np.array(rows, dtype=np.float64).reshape(-1, 2)


def _windows(model: Any, examples: Sequence[Example], progress: Progress) -> dict[str, Iterator[Any]]:
    """Each group's windows come from disk. A policy that several services of a group share counts once."""
    documents, numbers = Spool[list[Any]](), defaultdict[str, dict[bytes, int]](dict)
    for number, example in enumerate(examples):
        progress(number / len(examples), "Cutting the policies into windows")
        for document in example.contract.documents:
            own, key = numbers[_group(example)], hashlib.sha256(document.text.encode()).digest()
            if key not in own:
                own[key] = len(documents)
                documents.append(model.windows(document.text))
    return {group: (window for at in own.values() for window in documents[at]) for group, own in numbers.items()}


def _met_before(name: str) -> tuple[list[str], list[Sequence[int]]]:
    """An encoder that is pre-trained a second time still knows the services and documents of the first."""
    if (stored := stored_encoder(name)) is None:
        return [], []
    card, known = _card_and_fingerprints(stored.read(), name)
    return card.services, list(known)


def _card_and_fingerprints(data: bytes, name: str) -> tuple[PracticeCard, list[list[int]]]:
    with model_files.unpacked(data, name) as arrays:
        return PracticeCard.from_json(text_of(arrays["card"])), model_files.fingerprints_of(arrays)


def _group(example: Example) -> str:
    return example.group or example.service
