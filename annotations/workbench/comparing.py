"""Two versions of a policy side by side, with the risks that the newer adds and removes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import contract_of
from annotations.inference.models import ScoreSet
from summarizers import reading
from summarizers.reading import Shown
from summarizers.text.changes import Piece, changes, pieces, wordings


class Side(NamedTuple):
    shown: Shown
    pieces: Sequence[Piece]


class Difference(NamedTuple):
    old: Side | None
    new: Side | None

    @property
    def effect(self) -> str:
        was, now = (bool(side and side.shown.is_flagged) for side in self)
        return "reworded" if was and now else "added" if now else "removed" if was else ""


def differences(parts: Sequence[Segmentation], scores: Sequence[ScoreSet | None]) -> Iterator[Difference]:
    """`parts` and `scores` are the old version's and then the new one's."""
    shown = [
        reading.show(contract_of([part]), range(part.sentences), own.verdicts if own else None)
        for part, own in zip(parts, scores, strict=True)
    ]
    before, after = (wordings(part.version.text, part.boundaries) for part in parts)
    for old, new in changes(before, after):
        if old is not None and new is not None:
            was, now = pieces(before[old], after[new])
            yield Difference(Side(shown[0][old], was), Side(shown[1][new], now))
        elif old is not None:
            yield Difference(Side(shown[0][old], [Piece(before[old], True)]), None)
        elif new is not None:
            yield Difference(None, Side(shown[1][new], [Piece(after[new], True)]))
