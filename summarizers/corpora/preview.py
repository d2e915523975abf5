from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from summarizers.corpora.formats import doccano
from summarizers.corpora.formats.label_files import TABLE, kind_of, records_in
from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.opening import is_history
from summarizers.corpora.layouts import layout_of
from summarizers.errors import BadInput
from summarizers.io.sources import SourceFile, open_source

SHOWN_ROWS = 8
MOST_VALUES = 200
LONGEST_CELL = 200


@dataclass(frozen=True)
class Preview:
    """A preview's `roles` are the guessed columns. `values` counts those of each column that has few enough to be
    labels, and of the label's column however many they are.
    """

    columns: list[str]
    rows: list[list[str]]
    total: int
    roles: dict[str, str]
    values: dict[str, dict[str, int]]


def preview_upload(path: Path, name: str, label: str = "") -> Preview | None:
    """Return None unless it is one table of someone's own. Every other layout says what its columns mean."""
    if is_history(path, name):
        return None
    with open_source(path, name) as files:
        first = None if len(files) > 1 or layout_of(files) else next(records_in(files[0], Hints()), None)
        is_own = first and kind_of(first, Hints()) == TABLE and not {"version", "start"} <= first.values.keys()
        return preview(files[0], label) if is_own else None


def preview(file: SourceFile, label: str = "") -> Preview:
    """`label` is the column that was chosen for the labels, in place of the guessed one."""
    records = list(records_in(file, Hints()))
    if not records:
        raise BadInput(f"{file.name} has a header and no rows. Add some.")
    if records[0].is_row and doccano.has_its_header(file):
        records = list(doccano.as_rows(records, file))
    columns = [column for column in records[0].values if column]
    cells = [[_shown(record.values.get(column)) for column in columns] for record in records]
    roles = Hints().roles_in(columns, file.name)
    label = label or roles.get("label", "")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in cells:
        for column, cell in zip(columns, row, strict=True):
            if column == label or len(counts[column]) <= MOST_VALUES:
                counts[column].update(filter(None, map(str.strip, cell.split(";"))))
    few = {column: found for column, found in counts.items() if column == label or len(found) <= MOST_VALUES}
    if "text" not in roles and columns:
        roles["text"] = max(columns, key=lambda column: sum(len(row[columns.index(column)]) for row in cells[:100]))
    return Preview(
        columns,
        [[cell[:LONGEST_CELL] for cell in row] for row in cells[:SHOWN_ROWS]],
        len(records),
        roles,
        {column: dict(found.most_common()) for column, found in few.items()},
    )


def _shown(value: object) -> str:
    return "" if value is None else str(value).encode(errors="replace").decode()
