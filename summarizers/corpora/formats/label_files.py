import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import chain, islice
from typing import Any

from summarizers.corpora.annotated import Tasks
from summarizers.corpora.corpus import Corpus, Skipped
from summarizers.corpora.credits import Credit
from summarizers.corpora.formats import doccano, label_studio
from summarizers.corpora.formats.reference_tables import has_references, read_references, read_source
from summarizers.corpora.formats.sentence_tables import SentenceTables
from summarizers.corpora.hints import REFERENCE_ROLES, ROLES, Hints
from summarizers.corpora.vocabulary import Vocabulary
from summarizers.documents.readers import MEDIA_TYPES
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.damage import if_damaged
from summarizers.io.decoding import decode
from summarizers.io.names import NAME_LENGTH, key_of
from summarizers.io.records import PARQUET, SUFFIXES, Record, is_json, parquet_metadata, read_records
from summarizers.io.sources import SourceFile
from summarizers.io.tables import TABLE_SUFFIXES, column_name
from summarizers.labels.companions import CONFIG, MANIFEST
from summarizers.types import Case

TABLE, LABEL_STUDIO, DOCCANO, REFERENCES = "table", "label-studio", "doccano", "references"
READ_ME = ("readme", "license", "licence")


def data_files(files: Sequence[SourceFile]) -> list[SourceFile]:
    """Return those that may hold labels. One that comes alone may be called anything."""
    others = (file for file in files if not file.path.name.endswith((MANIFEST, CONFIG)))
    if len(first := list(islice(others, 2))) == 1:
        return first
    return [file for file in chain(first, others) if file.path.suffix.lower() in SUFFIXES]


def are_label_files(files: Sequence[SourceFile]) -> bool:
    found = data_files(files)
    documents = (file for file in files if file.path.suffix.lower() in MEDIA_TYPES)
    if not found or any(file.path.stem.lower() not in READ_ME or file.path == found[0].path for file in documents):
        return False
    if found[0].path.suffix.lower() in SUFFIXES:
        return True
    data = found[0].read(limits.ARCHIVE_BYTES)
    return is_json(data) or data.startswith((PARQUET, b"service,document,"))


def read_label_files(files: Sequence[SourceFile], hints: Hints, kind: str = "") -> Corpus:
    """An empty `kind` is recognised from each file's first record."""
    corpus, skipped, found = Corpus(read=read_source), Skipped(), data_files(files)
    if not found:
        raise BadInput(f"There is no file of labels here. Give one that ends in {', '.join(SUFFIXES)}.")
    vocabulary = Vocabulary(corpus, hints)
    _read_manifests(files, vocabulary)
    tables = SentenceTables(vocabulary, skipped)
    tasks = Tasks(vocabulary, tables, skipped)
    firsts = [next(records_in(file, hints), None) for file in found] if len(found) > 1 else []
    are_members = kind == DOCCANO or doccano.are_members_tables([one for one in firsts if one])
    for file in found:
        rest = records_in(file, hints)
        if (first := next(rest, None)) is None:
            skipped.add("Files with no rows were skipped", file.name)
            continue
        records = chain([first], rest)
        its_kind = TABLE if kind == DOCCANO and first.is_row else kind or kind_of(first, hints)
        if its_kind == REFERENCES or (kind == TABLE and has_references(first, hints)):
            read_references(records, file.name, vocabulary, skipped)
        elif its_kind == TABLE:
            is_doccanos = first.is_row and (are_members or doccano.has_its_header(file))
            tables.read(doccano.as_rows(records, file) if is_doccanos else records, file.name)
        elif its_kind == LABEL_STUDIO:
            tasks.add(label_studio.read_tasks(records, file.name, hints, skipped))
        else:
            tasks.add(doccano.read_example(record, file, hints) for record in records)
    tasks.finish()
    tables.finish()
    if not (corpus.references or any(service.marked for service in corpus.services.values())):
        raise BadInput(f"{found[0].name} has no row with a text. Add some under its header.")
    corpus.scheme = vocabulary.scheme()
    corpus.notes += skipped.notes()
    return corpus


def records_in(file: SourceFile, hints: Hints) -> Iterator[Record]:
    data = file.read(limits.TABLE_BYTES if file.path.suffix.lower() in TABLE_SUFFIXES else limits.ARCHIVE_BYTES)
    if not data.strip():
        raise BadInput(f"{file.name} is empty. Choose a file with labels in it.")
    known = {
        *chain(*ROLES.values(), *REFERENCE_ROLES.values()),
        *map(column_name, filter(None, hints.columns.values())),
    }
    return read_records(data, file.name, known=known)


def kind_of(record: Record, hints: Hints) -> str:
    if has_references(record, hints):
        return REFERENCES
    return LABEL_STUDIO if label_studio.is_label_studio(record) else DOCCANO if doccano.is_doccano(record) else TABLE


def _read_manifests(files: Sequence[SourceFile], vocabulary: Vocabulary) -> None:
    """An export's manifest carries what its rows cannot: the credits, the cases' titles and the scheme."""
    for file in files:
        data = None
        if file.path.name.endswith(MANIFEST):
            data = file.read()
        elif file.path.suffix.lower() == ".parquet":
            data = parquet_metadata(file.read(limits.ARCHIVE_BYTES), file.name, MANIFEST)
        if data and "privsum_export" in (text := decode(data, file.name)):
            with if_damaged(f"The manifest in {file.name} is damaged. Export it again, or remove it."):
                _read_manifest(Record(file.name, json.loads(text)), vocabulary)


def _read_manifest(manifest: Record, vocabulary: Vocabulary) -> None:
    def texts(value: Any, kind: Any) -> dict[str, Any]:
        return {field.name: manifest.inside(value, "an entry").text(field.name) for field in fields(kind)}

    corpus = vocabulary.corpus
    for source in manifest.items("sources"):
        credit = replace(Credit(**texts(source, Credit)), research_only=bool(source["research_only"]))
        corpus.credits += [credit] * (credit not in corpus.credits)
    for value in manifest.items("cases"):
        case = texts(value, Case)
        case |= {"key": key_of(case["key"]), "classification": vocabulary.label(case["classification"], manifest)}
        case |= {name: case[name][:NAME_LENGTH] for name in ("topic", "tosdr_id")}
        corpus.points_only_cases[case["key"]] = Case(**case)
    if stated := manifest.values.get("scheme"):
        scheme = manifest.inside(stated, "the scheme")
        vocabulary.categories(scheme.names("categories"), scheme)
        vocabulary.title = scheme.text("title")[:NAME_LENGTH]
