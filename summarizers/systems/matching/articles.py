import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from summarizers.corpora.published_split import TEST, TRAIN, VALIDATION

TEST_SHARE = 0.2
# Of the others. They choose the epoch to keep.
VALIDATION_SHARE = 0.1


class Candidate(NamedTuple):
    sentences: tuple[int, ...]
    rouge: float


@dataclass(frozen=True)
class Article:
    sentences: Sequence[str]
    summary: Sequence[str]
    candidates: Sequence[Candidate] = ()

    @property
    def extracts(self) -> list[list[str]]:
        return [[self.sentences[number] for number in one.sentences] for one in self.candidates]

    @property
    def texts(self) -> list[str]:
        """Return what is embedded: itself, its own summary, and each candidate."""
        return [" ".join(lines) for lines in (self.sentences, self.summary, *self.extracts)]


def assign_parts(keys: Collection[str]) -> dict[str, str]:
    """Return each original's part of the split, in an order that the keys fix."""
    order = sorted(keys, key=lambda key: hashlib.sha256(key.encode()).digest())
    test = round(TEST_SHARE * len(order))
    validation = max(len(order) > 2, round(VALIDATION_SHARE * (len(order) - test)))
    return {key: TEST if at < test else VALIDATION if at < test + validation else TRAIN for at, key in enumerate(order)}
