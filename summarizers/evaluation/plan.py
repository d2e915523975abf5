"""What an experiment will run, and how that divides into independent tasks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

from summarizers.budget import Budget
from summarizers.catalog import System, parse_system
from summarizers.corpora.folds import DEFAULT_FOLDS
from summarizers.errors import BadInput, unknown

CORRECTIONS = ("holm", "bonferroni")
MOST_FOLDS = 20
MOST_SEEDS = 20


@dataclass(frozen=True)
class Task:
    """The systems that share a source, on one fold: a risk model is trained once for each seed."""

    source: str
    fold: int
    systems: tuple[System, ...]


@dataclass(frozen=True)
class Plan:
    systems: tuple[System, ...]
    budgets: tuple[Budget, ...]
    folds: int = DEFAULT_FOLDS
    seeds: int = 1
    correction: str = CORRECTIONS[0]

    def __post_init__(self) -> None:
        if not 2 <= self.folds <= MOST_FOLDS:
            raise BadInput(f"Cross-validation takes from 2 to {MOST_FOLDS} folds, not {self.folds}.")
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise BadInput(f"An experiment takes from 1 to {MOST_SEEDS} seeds, not {self.seeds}.")
        if self.correction not in CORRECTIONS:
            raise unknown("correction", self.correction, CORRECTIONS)

    def runs(self, system: System) -> int:
        """The number of seeds, from 0, that a system is averaged over."""
        return max([max(self.seeds, method.runs) for method in system.methods if method.seeded], default=1)

    def tasks(self) -> Iterator[Task]:
        for source in dict.fromkeys(system.source for system in self.systems):
            for fold in range(self.folds):
                yield Task(source, fold, tuple(system for system in self.systems if system.source == source))

    def to_json(self) -> dict[str, Any]:
        return {
            "systems": [system.name for system in self.systems],
            "budgets": [{"amount": budget.amount, "unit": budget.unit} for budget in self.budgets],
            "folds": self.folds,
            "seeds": self.seeds,
            "correction": self.correction,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], trained: Collection[str] = ()) -> Self:
        systems = tuple(parse_system(name, trained) for name in data["systems"])
        budgets = tuple(Budget(**budget) for budget in data["budgets"])
        return cls(systems, budgets, data["folds"], data["seeds"], data["correction"])
