"""What a worker keeps in memory between jobs. Models and snapshots never change, so nothing goes stale."""

from functools import lru_cache

from django.core.files.storage import default_storage

from annotations.datasets.models import Snapshot
from annotations.datasets.snapshots import example_of, frozen_contracts
from annotations.inference.models import RiskModel
from summarizers.errors import BadInput
from summarizers.risk.trained import Trained
from summarizers.types import Example


def loaded(model: RiskModel) -> Trained:
    return _load(str(model.file.name), model.name)


@lru_cache(maxsize=4)
def _load(path: str, name: str) -> Trained:
    if not default_storage.exists(path):
        raise BadInput(f"The file of the model {name} is missing from storage ({path}). Restore it, or train it again.")
    with default_storage.open(path) as file:
        return Trained.from_bytes(file.read(), name)


def examples_of(snapshot: Snapshot) -> list[Example]:
    """Its labelled services, in the order of their keys."""
    return _examples(snapshot, snapshot.hash)


@lru_cache(maxsize=1)
def _examples(snapshot: Snapshot, _hash: str) -> list[Example]:
    examples = list(map(example_of, frozen_contracts(snapshot)))
    if not examples:
        raise BadInput(f"The dataset {snapshot.dataset} has no labelled sentences. Import a points.csv into it first.")
    return examples
