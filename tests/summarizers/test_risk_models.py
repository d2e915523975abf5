import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from summarizers.catalog import parse_system
from summarizers.errors import BadInput
from summarizers.risk import shipped
from summarizers.risk.trained import Provenance, Trained, default, train
from summarizers.types import Example, Judgement, silent
from tests.support import CALM, contract_of

FILLER = "the shop opens a green door for every visitor who brings tea and warm bread on monday".split()  # noqa: SIM905
RISKS = {"sells": "we sell your records", "tracks": "trackers follow your phone"}
METHODS = ["tfidf"]


def invented_examples(count, seed):
    """Services of twenty sentences, in which a few stock phrases mark the risky ones."""
    draw = random.Random(seed)
    examples = []
    for number in range(count):
        cases = {at: draw.choice(list(RISKS)) for at in draw.sample(range(20), 4)}
        lines = [
            " ".join([*draw.sample(FILLER, 3), RISKS.get(cases.get(at), "all is well"), *draw.sample(FILLER, 2)])
            for at in range(20)
        ]
        judgements = {at: Judgement("bad", (case,)) for at, case in cases.items()}
        examples.append(
            Example(
                f"service-{seed}-{number}",
                contract_of("\n".join(f"{line.capitalize()}." for line in lines)),
                judgements,
            )
        )
    return examples


def trained(method, examples=None):
    return train(
        parse_system(method), examples or invented_examples(12, 0), Provenance("toy", "hash"), seed=0, progress=silent
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_model_learns_and_survives_its_file(method):
    model = trained(method)
    reopened = Trained.from_bytes(model.to_bytes(), "file")
    tests = invented_examples(5, 1)
    risk = np.concatenate([reopened.model.assess(example.contract).risk for example in tests])
    assert roc_auc_score(np.concatenate([example.risky for example in tests]), risk) > 0.95
    assert 0 <= risk.min() < reopened.model.thresholds.flag < risk.max() <= 1
    assert risk[:20] == pytest.approx(model.model.assess(tests[0].contract).risk, abs=1e-6)
    assert (reopened.card, reopened.fingerprints) == (model.card, model.fingerprints)


def test_the_same_seed_gives_the_same_file():
    assert trained("tfidf").to_bytes() == trained("tfidf").to_bytes()


def test_training_without_a_risky_sentence_is_refused():
    with pytest.raises(BadInput, match="0 risky sentences"):
        trained("tfidf", [Example("calm", contract_of(CALM), {0: Judgement("good")})])


def test_a_damaged_model_file_is_refused():
    with pytest.raises(BadInput, match="damaged"):
        Trained.from_bytes(shipped.PATH.read_bytes()[:5000], "model")


def test_the_shipped_model_is_small_and_credits_its_labels():
    assert shipped.PATH.stat().st_size < 10_000_000
    assert "ToS;DR" in default().card.credit and "CC BY-SA" in default().card.credit


def test_the_shipped_model_flags_nothing_in_a_harmless_text_or_a_promise():
    assessment = default().model.assess(contract_of(f"{CALM} We do not sell your personal data."))
    assert assessment.risk.max() < assessment.thresholds.flag
