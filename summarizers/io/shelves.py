"""A shelf is a dictionary of JSON in a temporary file, for what grows with the size of a source."""

import json
import sqlite3
import weakref
from collections.abc import Iterator, MutableMapping
from typing import Any

AT_ONCE = 100


class Shelf(MutableMapping[str, Any]):
    """Its keys come in the order in which they were first set. Not even a killed process leaves its file behind."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE shelf (key BLOB UNIQUE, value)")
        weakref.finalize(self, self._database.close)

    def __getitem__(self, key: str) -> Any:
        for (value,) in self._database.execute("SELECT value FROM shelf WHERE key = ?", (_stored(key),)):
            return json.loads(value)
        raise KeyError(key)

    def __setitem__(self, key: str, value: Any) -> None:
        statement = "INSERT INTO shelf VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self._database.execute(statement, (_stored(key), json.dumps(value)))

    def __delitem__(self, key: str) -> None:
        if not self._database.execute("DELETE FROM shelf WHERE key = ?", (_stored(key),)).rowcount:
            raise KeyError(key)

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM shelf").fetchone()[0]

    def __iter__(self) -> Iterator[str]:
        """Values may be set meanwhile."""
        statement, last = f"SELECT rowid, key FROM shelf WHERE rowid > ? ORDER BY rowid LIMIT {AT_ONCE}", 0
        while rows := self._database.execute(statement, (last,)).fetchall():
            last = rows[-1][0]
            yield from (key.decode(errors="surrogatepass") for _, key in rows)

    def values_by_key(self) -> Iterator[Any]:
        return (json.loads(value) for (value,) in self._database.execute("SELECT value FROM shelf ORDER BY key"))


def _stored(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
