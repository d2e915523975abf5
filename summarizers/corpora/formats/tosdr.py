"""This reads ToS;DR's folder layout: `documents/<service>/<document>`, `points.csv`, and perhaps services and cases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from summarizers.corpora.corpus import Corpus, Point
from summarizers.corpora.folds import DEFAULT_FOLDS
from summarizers.corpora.shelved import ShelvedServices
from summarizers.documents.readers import FORMATS, MEDIA_TYPES, is_document
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.names import NAME_LENGTH, key_of
from summarizers.io.records import Record, read_records, without_na
from summarizers.io.shelves import Shelf
from summarizers.io.sources import SourceFile
from summarizers.io.tables import TABLE_SUFFIXES
from summarizers.types import CLASSES, Case

UNREADABLE_POLICIES = (".doc", ".epub", ".pages", ".webarchive")
POINT_COLUMNS = ("service", "quote", "classification")


def has_points(files: Sequence[SourceFile]) -> bool:
    return any(_is_table(file, "points") for file in files)


def read_folder(files: Sequence[SourceFile]) -> Corpus:
    """Read and check the tables, and list the documents without reading them yet."""
    tables = [file for file in files if _is_table(file, "points")]
    if len(tables) != 1:
        found = ", ".join(file.name for file in tables) or "none"
        raise BadInput(f"The folder layout needs exactly one points.csv, and this has {found}. Import one at a time.")
    root, corpus = tables[0].path.parent, Corpus(ShelvedServices(files))
    for file in files:
        inside = file.path.relative_to(root).parts if file.path.is_relative_to(root) else ()
        if len(inside) > 1 and inside[0].lower() == "documents":
            if len(inside) == 2:
                corpus.notes.append(f"{file.name} was skipped: documents go in documents/<service>/.")
            elif file.path.suffix.lower() in UNREADABLE_POLICIES:  # Skipping it would lose the labels on it.
                raise BadInput(f"{file.name} is in a format that cannot be read. Save it as text, HTML, PDF or DOCX.")
            elif is_document(file) or not file.path.suffix:
                corpus.add_document(inside[1], file, str(PurePosixPath(*inside[2:]).with_suffix("")))
            else:
                corpus.notes.append(f"{file.name} was skipped: it is not {FORMATS}.")
    _read_points(corpus, tables[0])
    for file in (file for file in files if file.path.parent == root):
        if _is_table(file, "services"):
            _read_services(corpus, _each_once(file, "service"))
        elif _is_table(file, "cases"):
            corpus.cases = {case.key: case for case in map(_case, _each_once(file, "case"))}
    return corpus


def _is_table(file: SourceFile, stem: str) -> bool:
    return file.path.stem.lower() == stem and file.path.suffix.lower() in TABLE_SUFFIXES


def _rows(file: SourceFile, *required: str) -> Iterator[Record]:
    with file.streamed(limits.TABLE_BYTES) as table:
        for row in read_records(table, file.name, required):
            if empty := next((column for column in required if not row[column]), None):
                raise row.error(f"the {empty} is empty. Fill it in or delete the row.")
            yield replace(row, values=without_na(row.values, required))


def _each_once(file: SourceFile, column: str) -> Iterator[Record]:
    firsts = Shelf()
    for row in _rows(file, column):
        position, values = firsts.setdefault(key_of(row[column]), [row.position, repr(row.values)])
        if values != repr(row.values):
            raise row.error(f"{position} says something else of the {column} {row[column]!r}. Keep one of them.")
        if position == row.position:
            yield row


def _classification(row: Record) -> str:
    value = row["classification"] and key_of(row["classification"])
    if value and value not in CLASSES:
        raise row.error(f"unknown class {row['classification']!r}. Use good, neutral, bad or blocker.")
    return value


def _identifier(cell: str) -> str:
    return cell.removesuffix(".0").removesuffix(",0")[:NAME_LENGTH]  # A spreadsheet may have made it a decimal.


def _case(row: Record) -> Case:
    topic = row["topic"][:NAME_LENGTH]
    return Case(
        key_of(row["case"]), row["case"], topic, _classification(row), row["description"], _identifier(row["case_id"])
    )


def _point(row: Record) -> Point:
    document = PurePosixPath(row["document"])
    return Point(
        quote=row["quote"],
        classification=_classification(row),
        case=row["case"] and key_of(row["case"]),
        document=row["document"] and key_of(document.stem if document.suffix in MEDIA_TYPES else row["document"]),
        title=row["title"],
        description=row["description"],
        source=row["source"][:NAME_LENGTH],
        tosdr_id=_identifier(row["point_id"]),
    )


def _read_points(corpus: Corpus, file: SourceFile) -> None:
    rows = repeats = 0
    for row in _rows(file, *POINT_COLUMNS):
        service, point = corpus.service(row["service"]), _point(row)
        earlier = service.points.setdefault(point.identity, point)
        rows, repeats = rows + 1, repeats + (earlier is not point)
        if earlier.classification != point.classification:
            own = (one for one in _rows(file, *POINT_COLUMNS) if key_of(one["service"]) == service.key)
            first = next(one.position for one in own if _point(one) == earlier)
            raise row.error(
                f"this is the point of {first} again, but {point.classification} instead of "
                f"{earlier.classification}. Delete one of them, or give them different cases."
            )
        if point.case and point.case not in corpus.points_only_cases:
            corpus.points_only_cases[point.case] = replace(_case(row), description="")
    if not rows:
        raise BadInput(f"{file.name} has a header and no points. Add some, or remove it to import the documents alone.")
    if repeats:
        corpus.notes.append(f"{file.name}: rows that repeat a service, quote and case were counted once ({repeats:,}).")


def _read_services(corpus: Corpus, rows: Iterable[Record]) -> None:
    for row in rows:
        if service := corpus.services.get(key_of(row["service"])):
            service.name, service.url = row["name"][:NAME_LENGTH], row["url"]
            service.split_group = row["split_group"] and key_of(row["split_group"])
            service.fold = _fold(row)
        else:
            corpus.notes.append(f"{row.place}: {row['service']} has no documents or points, so was skipped.")


def _fold(row: Record) -> int | None:
    fold = _identifier(row["fold"])
    if fold and fold not in map(str, range(DEFAULT_FOLDS)):
        raise row.error(f"the fold is {row['fold']!r}. Use a number from 0 to {DEFAULT_FOLDS - 1}, or leave it empty.")
    return int(fold) if fold else None
