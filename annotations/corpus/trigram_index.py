"""SQLite's index for search. It says which current versions have each trigram, and holds no text and no positions.

Triggers keep it true, whatever writes the rows. Django alters a table by making it anew, which would lose or break
them. So the index is taken down for this app's migrations, and built after any migration or restore that leaves none.
"""

import re
from functools import cache
from itertools import product
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.migrations import Migration
from django.db.migrations.recorder import MigrationRecorder

NAME = "corpus_trigrams"
SINCE = ("corpus", "0009_trigram_index")
MATCHING = f"SELECT rowid FROM {NAME} WHERE {NAME} MATCH %s"
MOST_TRIGRAMS = 40

_CREATE = f"CREATE VIRTUAL TABLE {NAME} USING fts5(text, content='', tokenize=trigram, detail=none, columnsize=0)"
_ADD = f"INSERT INTO {NAME} (rowid, text) SELECT id, text FROM corpus_policyversion WHERE "
# To forget a text, it must be given the very same again.
_FORGET = f"INSERT INTO {NAME} ({NAME}, rowid, text) SELECT 'delete', id, text FROM corpus_policyversion WHERE "
_IS_CURRENT = "id = {0}.id AND EXISTS (SELECT 1 FROM corpus_policy WHERE current_id = {0}.id);"
_ADD_CURRENT, _FORGET_CURRENT = f"{_ADD} id = new.current_id;", f"{_FORGET} id = old.current_id;"
_ADD_VERSION, _FORGET_VERSION = _ADD + _IS_CURRENT.format("new"), _FORGET + _IS_CURRENT.format("old")
_TRIGGERS = {
    f"{NAME}_{name}": f"{event} BEGIN {statements} END"
    for name, event, statements in [
        ("policy_added", "AFTER INSERT ON corpus_policy", _ADD_CURRENT),
        ("policy_deleted", "AFTER DELETE ON corpus_policy", _FORGET_CURRENT),
        (
            "policy_changed",
            "AFTER UPDATE OF current_id ON corpus_policy WHEN old.current_id IS NOT new.current_id",
            _FORGET_CURRENT + _ADD_CURRENT,
        ),
        ("version_added", "AFTER INSERT ON corpus_policyversion", _ADD_VERSION),
        ("version_deleted", "BEFORE DELETE ON corpus_policyversion", _FORGET_VERSION),
        ("version_changing", "BEFORE UPDATE OF text ON corpus_policyversion", _FORGET_VERSION),
        ("version_changed", "AFTER UPDATE OF text ON corpus_policyversion", _ADD_VERSION),
    ]
}


def is_ready() -> bool:
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE name GLOB %s", [f"{NAME}*"])
        return {NAME, *_TRIGGERS} <= {name for (name,) in cursor.fetchall()}


def query_for(run: str) -> str:
    """Ask for the texts that may have these characters in a row. Nothing is returned if they are too few to look up.

    Beyond ASCII, search folds letter case as Python does. FTS5 knows fewer of the pairs, so each is spelt out.
    """
    spellings = [one if run.isascii() else _in_any_case(one) for one in run.partition("\0")[0]]
    trigrams = list(dict.fromkeys(zip(spellings, spellings[1:], spellings[2:], strict=False)))
    chosen = trigrams[:: 1 + len(trigrams) // MOST_TRIGRAMS]
    return " AND ".join(f"({' OR '.join(map(_quoted, product(*trigram)))})" for trigram in chosen)


def _quoted(letters: tuple[str, ...]) -> str:
    return '"' + "".join(letters).replace('"', '""') + '"'


def _in_any_case(character: str) -> str:
    return "".join(re.findall(re.escape(character), _cased(), re.IGNORECASE)) or character


@cache
def _cased() -> str:
    """Unicode has letter case in its first two planes only."""
    return "".join(one for one in map(chr, range(0x20000)) if one.lower() != one.upper())


@transaction.atomic
def build() -> None:
    """An SQLite from before 3.34, or without FTS5, gets no index. Search then reads every text."""
    drop()
    with connection.cursor() as cursor:
        try:
            cursor.execute(_CREATE)
        except OperationalError as error:
            if "no such" in str(error):
                return
            raise
        cursor.execute(f"{_ADD} id IN (SELECT current_id FROM corpus_policy)")
        for name, definition in _TRIGGERS.items():
            cursor.execute(f"CREATE TRIGGER {name} {definition}")


def drop() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for name in _TRIGGERS:
                cursor.execute(f"DROP TRIGGER IF EXISTS {name}")
            cursor.execute(f"DROP TABLE IF EXISTS {NAME}")


def before_migrating(plan: list[tuple[Migration, bool]], **_: Any) -> None:
    if any(migration.app_label == SINCE[0] for migration, _ in plan):
        drop()


def after_migrating(**_: Any) -> None:
    if connection.vendor == "sqlite" and not is_ready() and SINCE in MigrationRecorder(connection).applied_migrations():
        build()
