"""A crawler is often shown several variants of a page, as for different countries. Going between them is no change."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from summarizers.trends.findings import Finder, Reading, Version
from summarizers.trends.material import ADDED, CHANGED, REMOVED, Change, Side, material_changes
from summarizers.types import wording_of

# A change that is undone sooner than this went to and fro.
SETTLED, BRIEF = timedelta(days=90), timedelta(days=3)
# A version returns to a variant if it brings back this many old sentences, and they are most of what it brings.
FEWEST_BROUGHT_BACK = 5


class Dated(NamedTuple):
    """It `is_return` if its version went back to an earlier variant of the page."""

    date: datetime
    old: int
    new: int
    change: Change
    is_return: bool


class Comparer:
    """It is given one policy's versions, by date."""

    def __init__(self, finder: Finder, *, reversals: bool) -> None:
        self._finder, self._reversals = finder, reversals
        self._last: tuple[Version, Side] | None = None
        self._seen: set[int] = set()
        # For two contents, their changes and how many sentences the second brings.
        self._compared: dict[tuple[Hashable, Hashable], tuple[list[Change], int]] = {}
        self._changes: list[Dated] = []

    def add(self, version: Version, reading: Reading) -> None:
        if self._last and self._last[0].content == version.content:
            self._last = version, self._last[1]
            return
        side, last = Side(version.load, reading), self._last
        self._last = version, side
        if last is None or version.technical:
            self._seen.update(map(hash, side.numbers))
            return
        if (pair := (last[0].content, version.content)) in self._compared:
            brought = known = self._compared[pair][1]
        else:
            new = {hash(text) for text in side.numbers.keys() - last[1].numbers.keys()}
            brought, known = len(new), len(new & self._seen)
            self._seen |= new
            self._compared[pair] = material_changes(last[1], side, self._finder, reversals=self._reversals), brought
        is_return = version.restored or known >= max(FEWEST_BROUGHT_BACK, brought / 2)
        self._changes += (
            Dated(version.date, last[0].id, version.id, one, is_return) for one in self._compared[pair][0]
        )

    def settled(self) -> list[Dated]:
        """Of a change that went to and fro, only the first step is kept, and only if it stayed in the end."""
        runs: dict[Hashable, list[list[Dated]]] = defaultdict(list)
        for one in self._changes:
            sides = frozenset(wording_of(side.text) for side in (one.change.before, one.change.after) if side)
            own = runs[sides if one.change.kind == CHANGED else one.change.subject]
            if own and _undoes(one, own[-1][-1]):
                own[-1].append(one)
            else:
                own.append([one])
        kept = (one for own in runs.values() for run in own for one in _kept(run) if not one.is_return)
        return sorted(kept, key=lambda one: one.date)


def _undoes(one: Dated, last: Dated) -> bool:
    """A clause that returns word for word was hardly ever withdrawn, however long the archive missed it."""
    gone, back = last.change.before if last.change.kind == REMOVED else None, one.change.after
    return one.is_return or one.date - last.date <= SETTLED or bool(gone and back and gone.text == back.text)


def _kept(run: Sequence[Dated]) -> Sequence[Dated]:
    """A reversal or a new clause that is soon taken back is news. A clause that is soon back was only missed."""
    first, last = run[0], run[-1]
    if first.change.kind == last.change.kind != CHANGED or len(run) % 2:
        return [first]
    is_news = first.change.is_reversal or (first.change.kind == ADDED and last.date - first.date >= BRIEF)
    return run if len(run) == 2 and is_news and not last.is_return else []
