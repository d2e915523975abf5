"""doccano's JSON Lines, from a sequence labelling or a text classification project."""

from typing import Any

from summarizers.corpora.annotated import Annotation, Region, Task, checked_span
from summarizers.corpora.hints import Hints
from summarizers.corpora.records import Record
from summarizers.text.sources import SourceFile

LABELS = ("label", "labels", "entities", "cats")
# A project whose members share their labels gives one file of this name. Any other gives one for each member.
SHARED = "all"


def is_doccano(record: Record) -> bool:
    return any(isinstance(record.values.get(name), list) for name in LABELS)


def read_example(record: Record, file: SourceFile, hints: Hints) -> Task:
    column = hints.roles_in(list(record.values), record.place).get("text", "data")
    if not isinstance(record.values.get(column), str):
        raise record.error("there is no text. Each of doccano's examples has one, under text or data.")
    length = len(record.raw(column))
    regions = [_region(record, one, length) for name in LABELS for one in record.items(name)]
    author = "" if file.path.stem == SHARED else file.path.stem
    return Task(record, column, [Annotation(author, regions)])


def _region(record: Record, label: Any, length: int) -> Region:
    if isinstance(label, str):
        return Region(None, [Record(record.place, {"label": label}).text("label")])
    if isinstance(label, list) and len(label) == 3:
        label = dict(zip(("start_offset", "end_offset", "label"), label, strict=True))
    if not isinstance(label, dict):
        raise record.error(f"{str(label)[:60]} is no label. Give a name, or a start, an end and a name.")
    span = record.inside(label, "a label")
    return Region(
        checked_span(span, span.number("start_offset"), span.number("end_offset"), length), [span.text("label")]
    )
