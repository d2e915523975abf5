"""A snapshot's services are read from the database as they are needed. Only those that train a model are kept."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Q

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract, Snapshot
from annotations.datasets.snapshots import example_of
from summarizers.errors import BadInput
from summarizers.evaluation.rounds import Listed, training_sample
from summarizers.io.scratch import batched
from summarizers.types import Example

# What a service must have to take part.
RISKS, CATEGORIES, WRITTEN, PLAIN, TEXT = "risks", "categories", "written", "plain", "text"
HAVING = {
    RISKS: Q(labelled__gt=0),
    CATEGORIES: Q(categorised__gt=0),
    WRITTEN: Q(references__gt=0),
    PLAIN: Q(references__gt=0) | Q(labelled__gt=0),
    TEXT: Q(),
}
LACKS = {
    RISKS: "no labelled sentences. Import a points.csv into it first, or score against the source",
    CATEGORIES: "no segments with categories. Use one that has, such as OPP-115",
    WRITTEN: "no written references. Import some into it first",
    PLAIN: "neither written references nor labelled cases. Import some into it first",
    TEXT: "no policies. Import some first",
}
SERVICES_AT_ONCE = 20

# Every fold and every model reads the same contracts, which keep the features that were derived from them.
_kept: dict[tuple[int, str, str], Example] = {}


@dataclass(frozen=True)
class Loaded:
    example: Example
    contract: FrozenContract
    segmentations: list[Segmentation]


class TrainingSet(NamedTuple):
    """The examples are a sample if `among` is more than their number."""

    examples: list[Example]
    among: int

    @property
    def is_sample(self) -> bool:
        return len(self.examples) < self.among

    @property
    def note(self) -> str:
        if not self.is_sample:
            return ""
        return (
            f"It learnt from a random sample of {len(self.examples):,} of the {self.among:,} training services, since "
            f"PRIVSUM_TRAINING_SENTENCES allows {settings.PRIVSUM_TRAINING_SENTENCES:,} sentences."
        )


class Examples(Sequence[Example]):
    """Each pass over these reads them again."""

    def __init__(self, snapshot: Snapshot, listed: Iterable[Listed]) -> None:
        self.snapshot, self.listed = snapshot, list(listed)

    def __len__(self) -> int:
        return len(self.listed)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Examples(self.snapshot, self.listed[index])
        return next(iter(Examples(self.snapshot, [self.listed[index]])))

    def __iter__(self) -> Iterator[Example]:
        return (_kept.get(self._key(one.service.key)) or example_of(one) for one in self.contracts())

    def only(self, keys: Collection[str]) -> "Examples":
        wanted = set(keys)
        return Examples(self.snapshot, (one for one in self.listed if one.service in wanted))

    def contracts(self) -> Iterator[FrozenContract]:
        for some in batched((one.number for one in self.listed), SERVICES_AT_ONCE):
            found = self.snapshot.contracts.select_related("service").defer("spans").in_bulk(some)
            yield from map(found.__getitem__, some)

    def loaded(self) -> Iterator[Loaded]:
        for contract in self.contracts():
            parts = segmentations_by_id(contract.segmentations)
            yield Loaded(_kept.get(self._key(contract.service.key)) or example_of(contract, parts), contract, parts)

    def for_training(self) -> TrainingSet:
        """A learner holds all its sentences at once, so their number has a limit."""
        most = settings.PRIVSUM_TRAINING_SENTENCES
        sample = Examples(self.snapshot, training_sample(self.listed, most))
        keys = [self._key(one.service) for one in sample.listed]
        others = _kept.keys() - set(keys)
        if sum(len(_kept[key].risky) for key in others) + sum(one.sentences for one in sample.listed) > most:
            for key in others:
                del _kept[key]
        examples = list(sample)
        _kept.update(zip(keys, examples, strict=True))
        return TrainingSet(examples, len(self))

    def _key(self, service: str) -> tuple[int, str, str]:
        return self.snapshot.pk, self.snapshot.hash, service


def examples_of(snapshot: Snapshot, having: str = RISKS) -> Examples:
    """They come in the order of their keys."""
    rows = snapshot.contracts.filter(HAVING[having]).values_list(
        "service__key", "pk", "group", "fold", "sentences", "categorised", "references"
    )
    if not (listed := sorted(map(Listed._make, rows.iterator()))):
        raise BadInput(f"The dataset {snapshot.dataset} has {LACKS[having]}.")
    return Examples(snapshot, listed)
