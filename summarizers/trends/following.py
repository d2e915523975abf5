"""Following one policy through its versions says when it had each subject, and what changed."""

import gc
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from summarizers.io.memo import Memo
from summarizers.trends.findings import Finder, Found, Reading, Version
from summarizers.trends.material import matters
from summarizers.trends.settling import Comparer, Dated
from summarizers.types import Document

CHARACTERS_AT_ONCE, HELD_AT_ONCE = 300_000, 20
MEMO_CHARACTERS, MOST_CLAUSES = 3_000_000, 12_000


@dataclass
class Spell:
    """In a spell, a policy had one clause of a subject, which was first `found` in this version."""

    subject: str
    version: int
    found: Found
    since: datetime
    until: datetime | None = None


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
        comparer = Comparer(self._finder, reversals=self._reversals)
        with self._memo.in_use(), _few_collections():
            for version, reading in self._readings(versions):
                while waiting and waiting[0] <= version.date:
                    _step(course, standing, waiting.pop(0), version.id, None)
                _step(course, standing, version.date, version.id, reading)
                if reading is not None and self._has_changes:
                    comparer.add(version, reading)
        if waiting:
            _step(course, standing, waiting[0], 0, None)
        course.changes = comparer.settled()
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
            while len(readings) > 2 and sum(map(_size, readings.values())) > MOST_CLAUSES:
                del readings[next(iter(readings))]


def _size(reading: Reading | None) -> int:
    return 10 + sum(map(len, (reading or {}).values()))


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
