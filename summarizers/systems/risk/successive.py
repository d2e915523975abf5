"""Successive versions share nearly all their sentences, so each is scored on its own only once.

What depends on the whole version is still worked out for each, so the result is that of reading the version alone.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from summarizers.systems.risk.case_scorer import Table
from summarizers.systems.risk.context import CASE_COLUMN
from summarizers.systems.risk.contextual import ContextualModel
from summarizers.systems.risk.lexicon import NEIGHBOUR_WEIGHTS
from summarizers.systems.risk.passages import NONE, Numbers, Passages
from summarizers.systems.risk.protocol import Assessment
from summarizers.systems.risk.trained import Trained
from summarizers.types import Boundary, Contract, Progress, Scores, silent

REACH = max(NEIGHBOUR_WEIGHTS)
MOST_KEPT = 15_000


class Successive:
    """Only `contextual` has scores to keep, since an encoder has its own cache. Its assessments have no `vectors`."""

    def __init__(self, trained: Trained) -> None:
        model: Any = trained.model
        is_kept = isinstance(model, ContextualModel) and model.head and not model.encoder
        self._kept = _KeptScores(model) if is_kept else None
        reading: Any = self._kept or model
        self.read = replace(trained, model=reading).read

    def expect(self, contracts: Sequence[Contract]) -> None:
        """Score the new sentences of several versions at once, which is quicker. Each contract is one version."""
        if self._kept:
            self._kept.expect(contracts)


class _KeptScores:
    def __init__(self, model: ContextualModel) -> None:
        trees: Any = _KeptLeaves(model.trees)
        self._model = replace(model, trees=trees)
        self._scores: dict[Hashable, bytes] = {}
        self._expected: dict[int, tuple[Passages, list[Hashable]]] = {}

    def expect(self, contracts: Sequence[Contract]) -> None:
        self._expected.clear()
        self._expected = {id(one): (own := Passages([one]), _surroundings(own)) for one in contracts}
        if len(self._scores) > MOST_KEPT:
            known = self._scores
            self._scores = {key: known[key] for _, keys in self._expected.values() for key in keys if key in known}
        excerpts, places, size = [], dict[Hashable, int](), 0
        for passages, keys in self._expected.values():
            if new := [at for at, key in enumerate(keys) if key not in self._scores and key not in places]:
                excerpt, numbers = _excerpt(passages, np.array(new))
                places.update(zip((keys[at] for at in new), (size + numbers).tolist(), strict=True))
                excerpts.append(excerpt)
                size += len(excerpt.sentences)
        if excerpts:
            _, margins, cases = self._model.on_their_own(Passages(excerpts))
            scores = np.column_stack([*margins, np.asarray(cases)])
            self._scores.update((key, scores[place].tobytes()) for key, place in places.items())

    def assess(self, contract: Contract, progress: Progress = silent) -> Assessment:
        if id(contract) not in self._expected:
            self.expect([contract])
        passages, keys = self._expected[id(contract)]
        table = np.frombuffer(b"".join(map(self._scores.__getitem__, keys))).reshape(len(keys), -1)
        count = len(self._model.scorers)
        return self._model.in_context(passages, list(table.T[:count]), table[:, count:].astype(np.float32), None)


class _KeptLeaves:
    """Two rows that lie on the same side of every split reach the same leaves, and a small edit moves few rows."""

    def __init__(self, trees: Any) -> None:
        self._trees = trees
        self._sums: dict[bytes, float] = {}
        splits, nodes = defaultdict(set), [tree["tree_structure"] for tree in trees.dump_model()["tree_info"]]
        for node in nodes:
            if "threshold" in node:
                splits[node["split_feature"]].add(node["threshold"])
                nodes += node["left_child"], node["right_child"]
        self._splits = {column: np.array(sorted(own)) for column, own in splits.items() if column != CASE_COLUMN}

    def predict(self, features: Table, **settings: Any) -> Scores:
        bins: list[Any] = [
            features[:, CASE_COLUMN],
            *(own.searchsorted(features[:, at]) for at, own in self._splits.items()),
        ]
        keys = [row.tobytes() for row in np.column_stack(bins).astype(np.uint16)]
        if len(self._sums) > MOST_KEPT:
            self._sums = {key: self._sums[key] for key in keys if key in self._sums}
        if new := [at for at, key in enumerate(keys) if key not in self._sums]:
            sums = self._trees.predict(features[new], **settings).tolist()
            self._sums.update(zip((keys[at] for at in new), sums, strict=True))
        return np.array([self._sums[key] for key in keys])


def _surroundings(passages: Passages) -> list[Hashable]:
    """Return all that each sentence's own scores depend on: its words, those around it, and its heading."""
    texts = [*passages.texts, ""]
    padded = [""] * REACH + texts + [""] * REACH
    distances = np.minimum(passages.numbers - passages.heading, REACH + 1).tolist()
    headings = [texts[number] for number in passages.heading.tolist()]
    return list(zip(headings, distances, *(padded[at:] for at in range(2 * REACH + 1)), strict=False))


def _excerpt(passages: Passages, numbers: Numbers) -> tuple[Contract, Numbers]:
    """Return these sentences with their neighbours and headings, and their numbers among those."""
    needed = np.concatenate([passages.heading[numbers], *(passages.neighbour(at)[numbers] for at in NEIGHBOUR_WEIGHTS)])
    needed, (document,) = np.unique(needed[needed != NONE]), passages.contracts[0].documents
    boundaries = tuple(Boundary(*document.boundaries[number][:2]) for number in needed.tolist())
    return Contract((replace(document, boundaries=boundaries),)), np.searchsorted(needed, numbers)
