"""Vectors on disk, by encoder and text, so that every fold and every later run encodes a sentence once."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

Vectors = NDArray[np.float16]


class VectorCache:
    """`identity` must change with anything that changes the vectors. The files can be deleted at any time."""

    def __init__(self, identity: str, width: int) -> None:
        folder = Path(os.environ.get("PRIVSUM_CACHE") or platformdirs.user_cache_dir("privsum", appauthor=False))
        folder.mkdir(parents=True, exist_ok=True)
        self._width = width
        self._file = sqlite3.connect(folder / f"{_key(identity).hex()}.sqlite3", timeout=120)
        self._file.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, value BLOB)"
        )

    def close(self) -> None:
        self._file.close()

    def get(self, texts: Iterable[str]) -> dict[str, Vectors]:
        rows = (
            (text, self._file.execute("SELECT value FROM vectors WHERE key = ?", [_key(text)]).fetchone())
            for text in texts
        )
        return {text: np.frombuffer(row[0], "<f2").reshape(-1, self._width) for text, row in rows if row}

    def put(self, vectors: Mapping[str, Vectors]) -> None:
        with self._file:
            rows = ((_key(text), value.astype("<f2").tobytes()) for text, value in vectors.items())
            self._file.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
