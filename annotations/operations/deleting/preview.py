"""Every deletion first lists what would go, and has one way past the protection of people's work."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Generic, TypeVar

from django.db import transaction
from django.db.models import Model, ProtectedError, QuerySet

from summarizers.errors import BadInput, listed

COUNTED_UP_TO = 10_000
DELETED_AT_ONCE = 500
PEOPLES_WORK = ("labels", "workbench", "writing", "studies", "trends")

Thing = TypeVar("Thing", bound=Model)


@dataclass(frozen=True)
class Dependents:
    """`lost` and `kept` are phrases. Nothing is deleted while there are `obstacles`, each with its reason."""

    lost: list[str]
    kept: list[str] = field(default_factory=list)
    obstacles: list[tuple[Model, str]] = field(default_factory=list)

    def check(self, name: object) -> None:
        if self.obstacles:
            reasons = " ".join(f"“{thing}” {reason}" for thing, reason in self.obstacles)
            raise BadInput(f"{name} was not deleted. {reasons}")

    @property
    def digest(self) -> str:
        """A confirmation carries the digest, so that nothing goes that its page did not list."""
        return sha256(repr(self.lost).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Deletion(Generic[Thing]):
    """A deletion describes one kind of thing that can be deleted. `back` names the page that lists its kind."""

    noun: str
    rows: QuerySet[Thing]
    preview: Callable[[Thing], Dependents]
    remove: Callable[[Thing], None]
    back: str
    title: Callable[[Thing], str] = str

    @transaction.atomic
    def delete(self, thing: Thing, *, seen: str = "") -> None:
        """`seen` is the digest of the preview that was confirmed."""
        list(type(thing)._base_manager.select_for_update().filter(pk=thing.pk).values("pk"))
        dependents = self.preview(thing)
        dependents.check(self.title(thing))
        if seen and seen != dependents.digest:
            raise BadInput("What depends on it has changed since the page was opened, so nothing was deleted.")
        self.remove(thing)


def erase(rows: QuerySet[Any]) -> None:
    """Delete the rows with the labels and answers that protect them. The caller has shown those, and been told to."""
    try:
        rows.delete()
    except ProtectedError as error:
        holders = defaultdict(list)
        for holder in error.protected_objects:
            holders[type(holder)].append(holder.pk)
        if any(model._meta.app_label not in PEOPLES_WORK for model in holders):
            raise
        for model, ids in holders.items():
            erase_by_id(model, ids)
        erase(rows)


def erase_by_id(model: type[Model], ids: Iterable[int]) -> None:
    newest_first = sorted(ids, reverse=True)
    for at in range(0, len(newest_first), DELETED_AT_ONCE):
        erase(model._base_manager.filter(pk__in=newest_first[at : at + DELETED_AT_ONCE]))


def counted(**kinds: QuerySet[Any]) -> list[str]:
    counts = {noun: rows.order_by()[: COUNTED_UP_TO + 1].count() for noun, rows in kinds.items()}
    return [
        f"Over {COUNTED_UP_TO:,} {noun}s" if count > COUNTED_UP_TO else f"{count:,} {noun}{'s' * (count > 1)}"
        for noun, count in counts.items()
        if count
    ]


def named(title: str, things: Iterable[object]) -> list[str]:
    names = list(map(str, things))
    return [f"{title}: {listed(names, 10)}"] if names else []
