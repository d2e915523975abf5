"""Work that needs a view of a whole dataset keeps it in temporary files. They go when the work ends, or is killed."""

import os
import pickle
import sqlite3
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


@contextmanager
def scratch_database(tables: str) -> Iterator[sqlite3.Connection]:
    """SQLite sorts and indexes any amount in a few megabytes of memory."""
    with closing(sqlite3.connect("")) as database:
        try:
            database.executescript(f"PRAGMA journal_mode=OFF; PRAGMA temp_store=FILE; {tables}")
            yield database
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
                raise OSError(f"in the temporary folder: {error}") from error
            raise


class Spool(Sequence[Item]):
    """A spool is a list on disk, which only grows. Reading an item gives a copy of it."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        # The file has no name, so nothing but this object can have written what it unpickles.
        self._file, self._starts = tempfile.TemporaryFile(), array("q", [0])  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.extend(items)

    def append(self, item: Item) -> None:
        self._file.seek(0, os.SEEK_END)
        self._starts.append(self._starts[-1] + self._file.write(pickle.dumps(item)))

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: Any) -> Any:
        number = range(len(self))[index]
        if isinstance(number, range):
            return [self[one] for one in number]
        self._file.seek(self._starts[number])
        return pickle.loads(self._file.read(self._starts[number + 1] - self._starts[number]))


class Tape(Iterable[Item]):
    """A tape holds very many small items on disk. It is read from its start, any number of times."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._batches = Spool(batched(items, 1000))

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(self._batches)
