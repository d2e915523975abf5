"""In a table of dated documents, each row holds a whole version."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO

from summarizers.corpora.hints import HISTORY_ROLES, REFERENCE_ROLES, ROLES, Hints, NeedsHint
from summarizers.corpora.histories.listing import Entry, Listing
from summarizers.errors import BadInput
from summarizers.io.dates import date_of
from summarizers.io.records import NO_VALUE, Record, read_records
from summarizers.io.tables import WORKBOOK, column_name
from summarizers.types import Progress

NEEDED = ("service", "date", "text")
LABELS = {*ROLES["label"], *ROLES["categories"], *ROLES["case"], *REFERENCE_ROLES["reference"]}
ROWS_SEEN = 20
LONGEST_EXCEL_CELL = 32_767


def are_dated_rows(file: IO[bytes], name: str, hints: Hints) -> bool:
    """A table of sentences may have dates too, but it has labels, or many rows for each document."""
    if hints.columns.get("date"):
        return True
    with suppress(BadInput):
        first = list(islice(_records(file, name, hints), ROWS_SEEN))
        if first and LABELS.isdisjoint(first[0].values):
            roles = _roles(first[0], name, hints)
            columns = [column for role, column in roles.items() if role != "text"]
            return 2 * len({tuple(record[column] for column in columns) for record in first}) > len(first)
    return False


def list_rows(listing: Listing, file: IO[bytes], name: str, hints: Hints, progress: Progress) -> None:
    file.seek(0)
    is_workbook, roles = file.read(len(WORKBOOK)) == WORKBOOK, None
    for record in _records(file, name, hints):
        progress(0, f"Listing {record.place}")
        roles = roles or _roles(record, name, hints)
        service, title, date, text = (record[roles.get(role, "")] for role in ("service", "document", "date", "text"))
        if missing := next((role for role, value in (("service", service), ("date", date)) if not value), None):
            raise record.error(f"the {missing} is empty. Fill it in, or remove the row.")
        if is_workbook and len((record.verbatim or {}).get(roles["text"], text)) == LONGEST_EXCEL_CELL:
            raise record.error("Excel has cut the text short. Import the table as CSV, without opening it in Excel.")
        title = service if title.casefold() in ("", *NO_VALUE) else title
        listing.keep(
            Entry(date_of(date, record.place), service, title, "", record.place), text.encode(errors="replace")
        )


def _records(file: IO[bytes], name: str, hints: Hints) -> Iterator[Record]:
    file.seek(0)
    known = {*chain(*HISTORY_ROLES.values()), *map(column_name, filter(None, hints.columns.values()))}
    return read_records(file, name, known=known)


def _roles(record: Record, name: str, hints: Hints) -> dict[str, str]:
    roles = hints.roles_in(list(record.values), name, HISTORY_ROLES)
    if missing := next((role for role in NEEDED if role not in roles), None):
        raise NeedsHint(f"{name} has no column {missing!r}. A table of dated documents needs: {', '.join(NEEDED)}.")
    return roles
