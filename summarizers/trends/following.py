"""Following one policy through its versions says when it had each subject, and what changed."""

import gc
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from summarizers.io.memo import Memo
from summarizers.trends.findings import Finder, Found, Reading
from summarizers.trends.material import ADDED, CHANGED, REMOVED, Change, Side, material_changes, matters
from summarizers.types import Document, wording_of

CHARACTERS_AT_ONCE, HELD_AT_ONCE = 500_000, 30
MEMO_CHARACTERS, MOST_READINGS = 3_000_000, 60
# A change that is undone sooner than this is the archive seeing two variants of a page.
SETTLED, BRIEF = timedelta(days=90), timedelta(days=3)


class Version(NamedTuple):
    """Versions with the same `content` are the same document. A `technical` one was only read or extracted anew."""

    id: int
    date: datetime
    content: Hashable
    technical: bool
    load: Callable[[], Document]


@dataclass
class Spell:
    """In a spell, a policy had one clause of a subject, which was first `found` in this version."""

    subject: str
    version: int
    found: Found
    since: datetime
    until: datetime | None = None


class Dated(NamedTuple):
    date: datetime
    old: int
    new: int
    change: Change


@dataclass
class Course:
    """`read` has the start and end of each time in which the policy was there, in a language that the model reads."""

    read: list[tuple[datetime, datetime | None]] = field(default_factory=list)
    spells: list[Spell] = field(default_factory=list)
    changes: list[Dated] = field(default_factory=list)


class Follower:
    def __init__(self, finder: Finder, *, reversals: bool) -> None:
        self._finder, self._reversals, self._memo = finder, reversals, Memo(MEMO_CHARACTERS)
        self._has_changes = any(map(matters, finder.subjects)) or reversals

    def follow(self, versions: Iterable[Version], removals: Sequence[datetime] = ()) -> Course:
        """Both come by date. At a removal the policy left the archive, until any later version."""
        course, standing, waiting = Course(), dict[str, Spell](), list(removals)
        compared: dict[tuple[Hashable, Hashable], list[Change]] = {}
        last: tuple[Version, Side] | None = None
        with self._memo.in_use(), _few_collections():
            for version, reading in self._readings(versions):
                while waiting and waiting[0] <= version.date:
                    _step(course, standing, waiting.pop(0), version.id, None)
                _step(course, standing, version.date, version.id, reading)
                if reading is None or not self._has_changes:
                    continue
                side = last[1] if last and last[0].content == version.content else Side(version.load, reading)
                if last and not version.technical and last[0].content != version.content:
                    if (pair := (last[0].content, version.content)) not in compared:
                        compared[pair] = material_changes(last[1], side, self._finder, reversals=self._reversals)
                    course.changes += (Dated(version.date, last[0].id, version.id, one) for one in compared[pair])
                last = version, side
        if waiting:
            _step(course, standing, waiting[0], 0, None)
        course.changes = settled(course.changes)
        return course

    def _readings(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Reading | None]]:
        readings: dict[Hashable, Reading | None] = {}
        remaining = iter(versions)
        while True:
            held, new, size = [], dict[Hashable, Document](), 0
            for version in remaining:
                held.append(version)
                if version.content not in readings and version.content not in new:
                    size += len(new.setdefault(version.content, version.load()).text)
                if size >= CHARACTERS_AT_ONCE or len(held) == HELD_AT_ONCE:
                    break
            if not held:
                return
            readings.update(zip(new, self._finder.read(list(new.values())), strict=True))
            for version in held:  # The latest go to the end.
                yield version, readings.setdefault(version.content, readings.pop(version.content))
            if len(readings) > MOST_READINGS:
                readings = dict(list(readings.items())[-MOST_READINGS // 2 :])


@contextmanager
def _few_collections() -> Iterator[None]:
    """Versions make many small objects and no cycles. Looking for those would take a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _step(course: Course, standing: dict[str, Spell], date: datetime, version: int, reading: Reading | None) -> None:
    """A spell lasts while its clause is found, even if the model comes to prefer another."""
    is_read = bool(course.read) and course.read[-1][1] is None
    if is_read and reading is None:
        course.read[-1] = course.read[-1][0], date
    elif not is_read and reading is not None:
        course.read.append((date, None))
    for subject, spell in list(standing.items()):
        clauses = reading.get(subject, ()) if reading else ()
        if all(found.quote != spell.found.quote for found in clauses):
            standing.pop(subject).until = date
    for subject, clauses in (reading or {}).items():
        if subject not in standing:
            course.spells.append(standing.setdefault(subject, Spell(subject, version, clauses[0], date)))


def settled(changes: Sequence[Dated]) -> list[Dated]:
    """Of a change that went to and fro, only the first step is kept, and only if it stayed in the end."""
    runs: dict[Hashable, list[list[Dated]]] = defaultdict(list)
    for one in changes:
        sides = frozenset(wording_of(side.text) for side in (one.change.before, one.change.after) if side)
        own = runs[sides if one.change.kind == CHANGED else one.change.subject]
        if own and (one.date - own[-1][-1].date <= SETTLED or _brings_back(one.change, own[-1][-1].change)):
            own[-1].append(one)
        else:
            own.append([one])
    return sorted((one for own in runs.values() for run in own for one in _kept(run)), key=lambda one: one.date)


def _brings_back(change: Change, last: Change) -> bool:
    """A clause that returns word for word was hardly ever withdrawn, however long the archive missed it."""
    return bool(last.kind == REMOVED and last.before and change.after and last.before.text == change.after.text)


def _kept(run: Sequence[Dated]) -> Sequence[Dated]:
    """A reversal or a new clause that is soon taken back is news. A clause that is soon back was only missed."""
    first, last = run[0], run[-1]
    if first.change.kind == last.change.kind != CHANGED or len(run) % 2:
        return [first]
    is_news = first.change.is_reversal or (first.change.kind == ADDED and last.date - first.date >= BRIEF)
    return run if len(run) == 2 and is_news else []
