"""Reading versions in turn gives exactly what reading each alone does."""

import random

import numpy as np

from summarizers.io.memo import Memo
from summarizers.systems.risk import successive
from summarizers.systems.risk.contextual import ContextualModel
from summarizers.systems.risk.trained import default
from tests.support import DEMO, contract_of


def edited_versions(seed, count):
    draw = random.Random(seed)
    own, other = (path.read_text().split("\n\n") for path in sorted((DEMO / "documents").rglob("*.*"))[:2])
    for _ in range(count):
        at = draw.randrange(len(own))
        edits = [[], [own[at], draw.choice(other)], [own[at].replace(" may ", " never ")], ["## More", own[at]]]
        own[at : at + 1] = draw.choice(edits)
        yield "\n\n".join(own)


def test_every_score_equals_that_of_the_version_alone(monkeypatch):
    monkeypatch.setattr(successive, "MOST_KEPT", 60)
    texts, reader = list(edited_versions(0, 24)), successive.Successive(default())
    alone = [default().read(contract_of(text, name="a.md")) for text in texts]
    assert len({one.risk.tobytes() for one in alone}) > 15
    with Memo().in_use():
        for at in range(0, len(texts), 4):
            reader.expect(contracts := [contract_of(text, name="a.md") for text in texts[at : at + 4]])
            for ours, theirs in zip(map(reader.read, contracts), alone[at:], strict=False):
                assert np.array_equal(ours.risk, theirs.risk)
                for name in ("sure", "promise", "table", "confidence"):
                    assert np.array_equal(getattr(ours.guesses, name), getattr(theirs.guesses, name))


def test_only_the_sentences_near_an_edit_are_scored_again(monkeypatch):
    scored, score = [], ContextualModel.on_their_own
    monkeypatch.setattr(
        ContextualModel, "on_their_own", lambda own, some: scored.append(some.texts) or score(own, some)
    )
    lines = [f"We keep record number {number} of your visits." for number in range(100)]
    reader = successive.Successive(default())
    for version in (lines, [*lines[:50], "We sell them.", *lines[51:]], lines):
        reader.read(contract_of("\n\n".join(version)))
    # Five have it in view, and those need two neighbours more on each side.
    assert list(map(len, scored)) == [100, 9]
