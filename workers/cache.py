"""What a worker keeps in memory between jobs. Models and snapshots never change, so nothing goes stale."""

from functools import lru_cache

from django.core.files.storage import default_storage

from annotations.datasets.models import Snapshot
from annotations.datasets.snapshots import example_of, frozen_contracts
from annotations.inference.models import RiskModel
from summarizers.errors import BadInput
from summarizers.risk.trained import Trained
from summarizers.types import Example


def file_of(model: RiskModel) -> bytes:
    path = str(model.file.name)
    if not default_storage.exists(path):
        raise BadInput(
            f"The file of the model {model} is missing from storage ({path}). Restore it, or train it again."
        )
    with default_storage.open(path) as file:
        return file.read()


def loaded(model: RiskModel) -> Trained:
    return _load(model, model.sha256)


@lru_cache(maxsize=3)
def _load(model: RiskModel, _hash: str) -> Trained:
    return Trained.from_bytes(file_of(model), model.name)


def examples_of(snapshot: Snapshot) -> list[Example]:
    """Its labelled services, in the order of their keys."""
    return _examples(snapshot, snapshot.hash)


@lru_cache(maxsize=2)
def _examples(snapshot: Snapshot, _hash: str) -> list[Example]:
    examples = list(map(example_of, frozen_contracts(snapshot)))
    if not examples:
        raise BadInput(f"The dataset {snapshot.dataset} has no labelled sentences. Import a points.csv into it first.")
    return examples
