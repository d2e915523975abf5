"""JSON Lines as people save it, and a file that may be either that or a table."""

import json
from collections.abc import Sequence
from itertools import product
from typing import Any

from summarizers.errors import BadInput
from summarizers.text.decoding import clean, decode
from summarizers.text.tables import MissingColumns, Row, column_name, read_table


def read_records(data: bytes, name: str, required: Sequence[Sequence[str]]) -> list[Row]:
    """Each of `required` lists the names that one column may have. A row knows it by the first."""
    text = "" if data.startswith(b"PK\x03\x04") else decode(data, name)
    rows = _json_rows(text, name) if text.lstrip().startswith(("{", "[")) else _table_rows(data, name, required)
    if not rows:
        raise BadInput(f"{name} has no rows. It needs: {', '.join(names[0] for names in required)}.")
    for row, names in product(rows, required):
        given = next((one for one in names if one in row.cells), None)
        if given is None and row.unit != "row":
            raise row.error(f"there is no {names[0]!r}. Each record needs: {', '.join(one[0] for one in required)}.")
        row.cells[names[0]] = row[given or ""]
    return rows


def json_records(text: str, name: str) -> list[tuple[str, int, Any]]:
    """Each record, after its unit and number: a line, or a record of an array."""
    text, number = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a"), 0
    try:
        if text.lstrip().startswith("["):
            return [("record", at, record) for at, record in enumerate(json.loads(text), start=1)]
        records = []
        for number, line in enumerate(text.split("\n")):
            if line.strip():
                records.append(("line", number + 1, json.loads(line)))
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{name}, line {number + error.lineno}: not JSON ({error.msg}). Put one object on each line."
        ) from None
    return records


def _table_rows(data: bytes, name: str, required: Sequence[Sequence[str]]) -> list[Row]:
    usual = None
    for columns in product(*required):
        try:
            return read_table(data, name, columns)
        except MissingColumns as problem:
            usual = usual or problem
    raise usual or ValueError("no column is required")


def _json_rows(text: str, name: str) -> list[Row]:
    rows = []
    for unit, number, record in json_records(text, name):
        rows.append(row := Row(name, number, {}, unit))
        if not isinstance(record, dict):
            raise row.error("this is not an object. Write each record in braces.")
        for key, value in record.items():
            if isinstance(value, list) and all(isinstance(line, str) for line in value):
                value = "\n".join(value)
            if not isinstance(value, dict | list):
                cell = "" if value is None else str(value).encode(errors="replace").decode()
                row.cells[column_name(key)] = clean(cell).strip()
    return rows
