"""Sentences that are near-identical: the same boilerplate, but for a company's name or a word or two."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from sqlite3 import Connection

import numpy as np

from summarizers.documents.words import NEGATION, words
from summarizers.io.scratch import scratch_database

FEWEST_WORDS = 6
ALIKE = 0.88
BANDS, BAND_HASHES = 6, 4
# Boilerplate fills a few buckets with thousands of sentences, and only the latest of those are compared.
COMPARED = 8
MULTIPLIERS = np.random.default_rng(0).integers(1, 2**63, (BANDS * BAND_HASHES, 1), dtype=np.uint64) | np.uint64(1)
# One of these more or less turns a promise into a risk.
HINGES = frozenset({"without", "unless", "except", "only", "consent", "sell"})
TABLES = """
CREATE TABLE sentences (key, code);
CREATE TABLE known (digest PRIMARY KEY, code) WITHOUT ROWID;
CREATE TABLE heads (code, wording, sense);
CREATE TABLE buckets (band, head, PRIMARY KEY (band, head)) WITHOUT ROWID;
"""
LATEST_HEADS = f"""
SELECT code, wording, sense FROM buckets JOIN heads ON heads.rowid = head
WHERE band = ? ORDER BY head DESC LIMIT {COMPARED}
"""
SHARED_CODES = """
CREATE TABLE shared (code INTEGER PRIMARY KEY);
INSERT INTO shared SELECT code FROM sentences WHERE code IS NOT NULL GROUP BY code HAVING count(*) > 1;
"""


def families(sentences: Iterable[tuple[int, str, str]]) -> Iterator[tuple[int, int | None]]:
    """Each sentence is a key, a text and its service's name. Yield each key with a code that its twins share, or with
    None if it has none.
    """
    with scratch_database(TABLES) as database:
        for key, text, service in sentences:
            database.execute("INSERT INTO sentences VALUES (?, ?)", [key, _code(database, text, service)])
        database.executescript(SHARED_CODES)
        yield from database.execute("SELECT key, shared.code FROM sentences LEFT JOIN shared USING (code)")


def _code(database: Connection, text: str, service: str) -> int | None:
    """A sentence takes the code of an earlier one that is like it, or else becomes the head of a family."""
    name = set(words(service))
    tokens = ["we" if word in name else word for word in words(text)]
    if len(tokens) < FEWEST_WORDS:
        return None
    wording, sense = " ".join(tokens), str((len(NEGATION.findall(text)), *sorted(HINGES.intersection(tokens))))
    own = f"{wording}{sense}".encode()
    digest = hashlib.blake2b(own, digest_size=16).digest()
    if known := database.execute("SELECT code FROM known WHERE digest = ?", [digest]).fetchone():
        return known[0]
    bands = list(map(hash, _bands(tokens)))
    heads = (head for band in bands for head in reversed(database.execute(LATEST_HEADS, [band]).fetchall()))
    near = {code: other for code, other, its in heads if its == sense}
    code = next((code for code, other in near.items() if _are_alike(tokens, other.split(" "))), None)
    if code is None:
        code = int.from_bytes(hashlib.blake2b(own, digest_size=6).digest())
        head = database.execute("INSERT INTO heads VALUES (?, ?, ?)", [code, wording, sense]).lastrowid
        database.executemany("INSERT OR IGNORE INTO buckets VALUES (?, ?)", [(band, head) for band in bands])
    database.execute("INSERT INTO known VALUES (?, ?)", [digest, code])
    return code


def _bands(tokens: Sequence[str]) -> list[bytes]:
    """MinHash: texts with mostly the same words are likely to share a band."""
    hashes = np.array([zlib.crc32(token.encode()) for token in set(tokens)], dtype=np.uint64)
    return [band.tobytes() for band in (MULTIPLIERS * hashes).min(axis=1).reshape(BANDS, BAND_HASHES)]


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    common = len(set(one) & set(other)) / max(len(set(one)), len(set(other)))
    return common >= ALIKE - 0.1 and SequenceMatcher(None, one, other, autojunk=False).ratio() >= ALIKE
