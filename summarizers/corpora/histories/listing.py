"""A history is listed on disk before any of it is read, so that it comes out a policy at a time, in flat memory."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from summarizers.corpora.credits import Credit
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.decoding import clean
from summarizers.io.names import NAME_LENGTH, key_of, title_of
from summarizers.io.sources import SourceFile, single_file

SHOWN_SKIPPED = 5
TABLES = """
CREATE TABLE entries (service_key, policy_key, date, turn, file, service, title, digest, place, media_type, technical);
CREATE INDEX in_order ON entries (service_key, policy_key, date, turn);
CREATE TABLE contents (digest PRIMARY KEY, data, path);
"""
FILES = """
SELECT service_key, policy_key, min(date) FILTER (WHERE digest > ''), max(date) FILTER (WHERE digest > ''), file
FROM entries GROUP BY 1, 2, 5 ORDER BY 1, 2, 3, 4, 5
"""


class Entry(NamedTuple):
    """An entry is one record of one policy. `digest` names its content, and is empty if the policy was removed.

    `place` says where in the source it is. It is `technical` if the archive only changed how it extracts the page.
    """

    date: datetime
    service: str
    title: str
    digest: str
    place: str
    media_type: str = ""
    technical: bool = False


class ListedPolicy(NamedTuple):
    """Its entries come by date."""

    service_key: str
    key: str
    entries: list[Entry]


class ListedFile(NamedTuple):
    """`first` and `last` sort as the dates of its versions do. They are None if it was only ever removed."""

    first: str | None
    last: str | None
    path: str


class Listing:
    """`read` gives the content with a digest. Unless a source has a way of its own, that is what `keep` was given."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # A temporary file, which not even a killed process leaves behind.
        self._database.executescript(TABLES)
        self.read: Callable[[str], bytes] = self._kept
        self.credits: list[Credit] = []
        self.size = 0
        # Those of a zip, whose number is limited.
        self._members: dict[str, SourceFile] = {}
        self._notes: list[str] = []
        self._skipped: dict[str, None] = {}

    def close(self) -> None:
        self._database.close()

    def add(self, entry: Entry, turn: int, file: str = "") -> None:
        """`turn` orders a policy's entries that have the same date. In a repository, it has a `file`."""
        (service, service_key), (title, key) = _named(entry.service), _named(entry.title)
        row = (service_key, key, _sortable(entry.date), turn, file, service, title, entry.digest, clean(entry.place))
        self._database.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, entry.media_type, entry.technical)
        )
        self.size += 1

    def keep(self, entry: Entry, data: bytes, file: SourceFile | None = None) -> None:
        """Add an entry with its content, which is copied unless it can be read from a `file` again.

        With no commits to order them, two of the same date must be the same.
        """
        limits.check_size(entry.place, len(data))
        digest = _digest(data)
        same_date = self._database.execute(
            "SELECT digest, place FROM entries WHERE service_key = ? AND policy_key = ? AND date = ?",
            (_named(entry.service)[1], _named(entry.title)[1], _sortable(entry.date)),
        ).fetchone()
        if same_date and same_date[0] != digest:
            raise BadInput(
                f"{same_date[1]} and {entry.place} differ, and have the same service, document and date. "
                "Remove one, or give each its time of day."
            )
        if not same_date:
            if file and not file.on_disk:
                self._members[digest] = file
            else:
                content = (None, bytes(file.on_disk)) if file and file.on_disk else (zlib.compress(data, 1), None)
                self._database.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (digest, *content))
            self.add(entry._replace(digest=digest), 0)

    def files(self) -> Iterator[tuple[tuple[str, str], list[ListedFile]]]:
        """Give each policy's keys, and its files in the order in which they began."""
        for keys, rows in groupby(self._database.execute(FILES), lambda row: row[:2]):
            yield keys, [ListedFile(*row[2:]) for row in rows]

    def forget_removals(self, keys: tuple[str, str], path: str) -> None:
        statement = "DELETE FROM entries WHERE service_key = ? AND policy_key = ? AND file = ? AND digest = ''"
        self.size -= self._database.execute(statement, (*keys, path)).rowcount

    def note(self, text: str) -> None:
        self._notes.append(text)

    def skip(self, name: str) -> None:
        if len(self._skipped) <= SHOWN_SKIPPED:
            self._skipped[clean(name)] = None

    @property
    def notes(self) -> list[str]:
        names = ", ".join(list(self._skipped)[:SHOWN_SKIPPED]) + " and more" * (len(self._skipped) > SHOWN_SKIPPED)
        return self._notes + [f"Files that are no service's documents were skipped: {names}."] * bool(names)

    def policies(self) -> Iterator[ListedPolicy]:
        rows = self._database.execute("SELECT * FROM entries ORDER BY service_key, policy_key, date, turn")
        for (service_key, key), own in groupby(rows, lambda row: row[:2]):
            entries = [Entry._make([datetime.fromisoformat(row[2]), *row[5:-1], bool(row[-1])]) for row in own]
            yield ListedPolicy(service_key, key, entries)

    def _kept(self, digest: str) -> bytes:
        if not (file := self._members.get(digest)):
            copy, path = self._database.execute("SELECT data, path FROM contents WHERE digest = ?", [digest]).fetchone()
            if path is None:
                return zlib.decompress(copy)
            file = single_file(Path(os.fsdecode(path)))
        if _digest(data := file.read()) != digest:
            raise BadInput(f"{file.name} changed while it was being imported. Import it again.")
        return data


def _digest(data: bytes) -> str:
    """This is git's own name for it, so that a folder and a repository know each other's versions."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _sortable(date: datetime) -> str:
    return date.isoformat(timespec="microseconds")


@lru_cache(2000)
def _named(written: str) -> tuple[str, str]:
    """Return the name and its key. It stays as it was written, unless it looks like a file's: `privacy-policy`."""
    name = " ".join(clean(written).split()) or "Unnamed"
    name = title_of(name) if name.islower() and "." not in name else name[:NAME_LENGTH]
    return name, key_of(name)
