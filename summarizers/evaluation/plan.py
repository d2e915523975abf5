"""What an experiment will run, and how its systems divide into tasks."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

from summarizers.budget import Budget
from summarizers.catalog import System, parse_system
from summarizers.corpora.folds import DEFAULT_FOLDS
from summarizers.errors import BadInput, unknown

CORRECTIONS = ("holm", "bonferroni")
SPLITS = ("folds", "test")
MOST_FOLDS = 20
MOST_SEEDS = 20


@dataclass(frozen=True)
class Plan:
    """`split` is `test` for the dataset's locked split, and `train_on` names another dataset to train on.

    `protocol` is a publication whose sentence splitter and aligner are used, and whose figures are shown beside ours.
    """

    systems: tuple[System, ...]
    budgets: tuple[Budget, ...]
    folds: int = DEFAULT_FOLDS
    seeds: int = 1
    correction: str = CORRECTIONS[0]
    split: str = SPLITS[0]
    train_on: str = ""
    protocol: str = ""

    def __post_init__(self) -> None:
        if not 2 <= self.folds <= MOST_FOLDS:
            raise BadInput(f"Cross-validation takes from 2 to {MOST_FOLDS} folds, not {self.folds}.")
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise BadInput(f"An experiment takes from 1 to {MOST_SEEDS} seeds, not {self.seeds}.")
        if self.correction not in CORRECTIONS:
            raise unknown("correction", self.correction, CORRECTIONS)

    @property
    def cross_validates(self) -> bool:
        return self.split == "folds" and not self.train_on

    def runs(self, system: System) -> int:
        """The number of seeds, from 0, that a system is averaged over."""
        return max([max(self.seeds, method.runs) for method in system.methods if method.seeded], default=1)

    def by_source(self) -> dict[str, list[System]]:
        """The systems that share a risk model, which is trained once for each round and seed."""
        return {system.source: [one for one in self.systems if one.source == system.source] for system in self.systems}

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "systems": [system.name for system in self.systems],
            "budgets": [{"amount": budget.amount, "unit": budget.unit} for budget in self.budgets],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], trained: Collection[str] = ()) -> Self:
        systems = tuple(parse_system(name, trained) for name in data["systems"])
        budgets = tuple(Budget(**budget) for budget in data["budgets"])
        return cls(
            systems, budgets, **{name: value for name, value in data.items() if name not in ("systems", "budgets")}
        )
