"""What the default precision does to a task's score, against 32 bits. No setting is chosen by these figures."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.corpora import imported
from benchmarks.measuring import Figure
from summarizers.corpora.formats.opp115 import SCHEME
from summarizers.documents.segments import text_of
from summarizers.encoders.devices import precision_name
from summarizers.systems.categories.privbert_class import PrivBertClass
from summarizers.systems.categories.protocol import TrainingData, micro_f1
from summarizers.systems.categories.splits import fitting_and_validation, marks_of
from summarizers.systems.registry import CLASSIFIERS, ENCODER
from summarizers.systems.risk.contextual import ContextualModel
from summarizers.systems.risk.protocol import Training
from summarizers.types import Example

# One seed differs from another by twice the change that is looked for.
SEEDS = 10
RISK_SENTENCES = 8_000


def figures() -> Iterator[Figure]:
    if precision_name() == "float32":
        yield Figure("Task scores are not compared, since this processor's default is", 32, "bits")
        return
    opp115, tosdr = imported("opp115", "tosdr")
    yield from categories(opp115)
    yield from risks(tosdr)


@contextmanager
def in_precision(name: str) -> Iterator[None]:
    with mock.patch.dict(os.environ, PRIVSUM_PRECISION=name):
        yield


def compared(title: str, train: Callable[[int], Any], score: Callable[[Any], float]) -> Iterator[Figure]:
    """A stored model is one that was trained in 32 bits, saved and opened again."""
    with in_precision("float32"):
        models = [train(seed) for seed in range(SEEDS)]
        exact = np.array([score(model) for model in models])
    stored = np.array([score(type(model).from_arrays(model.to_arrays())) for model in models])
    anew = np.array([score(train(seed)) for seed in range(SEEDS)])
    yield Figure(f"{title}: seeds alone move it by", 1000 * float(np.ptp(exact)), "thousandths")
    for name, scores in (("a stored model's", stored), ("trained anew, its", anew)):
        change, worst = abs(scores.mean() - exact.mean()), np.abs(scores - exact).max()
        detail = f"({scores.mean():.4f} against {exact.mean():.4f}, and at most {worst:.4f} for one seed)"
        yield Figure(f"{title}: {name} mean moves by", 1000 * float(change), "thousandths", at_most=5, detail=detail)


def divided(examples: Sequence[Example]) -> list[list[Example]]:
    """Return the services to train on, and those of every third group, to test on."""
    held = set(sorted({one.group or one.service for one in examples})[::3])
    return [[one for one in examples if ((one.group or one.service) in held) == side] for side in (False, True)]


def categories(examples: Sequence[Example]) -> Iterator[Figure]:
    training, held = divided(examples)
    fitting, validation = fitting_and_validation(training, SCHEME, 0, published=False)
    tested = [(one, segment) for one in held for segment in one.segments]
    texts = [text_of(segment, one.contract) for one, segment in tested]
    marks = marks_of((segment.categories or () for _, segment in tested), SCHEME.categories)
    settings: dict[str, Any] = CLASSIFIERS["privbert-class"].settings({"encoder": ENCODER.default})
    return compared(
        f"privbert-class, micro-F1 on {len(texts):,} segments of OPP-115",
        lambda seed: PrivBertClass.train(TrainingData(fitting, validation, seed), **settings),
        lambda model: micro_f1(model.margins(texts) > 0, marks),
    )


def risks(examples: Sequence[Example]) -> Iterator[Figure]:
    """The services that are richest in risks make a small sample steady."""
    richest = sorted(examples, key=lambda one: (-one.risky.mean() if len(one.risky) else 0, one.service))
    part = richest[: np.searchsorted(np.cumsum([len(one.risky) for one in richest]), RISK_SENTENCES)]
    training, tested = divided(part)
    risky = np.concatenate([one.risky for one in tested])
    return compared(
        f"contextual, average precision on {len(risky):,} sentences of ToS;DR",
        lambda seed: ContextualModel.train(Training(training, seed), encoder=str(ENCODER.default)),
        lambda model: average_precision_score(
            risky, np.concatenate([model.assess(one.contract).risk for one in tested])
        ),
    )
