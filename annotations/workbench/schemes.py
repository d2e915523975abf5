"""The classes, cases and examples of a project, and the text in which an admin edits them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from annotations.corpus.models import Collection
from annotations.inference.models import RiskModel
from annotations.labels.queries import cases_in
from annotations.workbench.models.work import BETWEEN_CLASSES
from summarizers.errors import BadInput, unknown
from summarizers.risk.shipped.lines import match_of, own_cases
from summarizers.text.names import NAME_LENGTH, key_of
from summarizers.types import CLASSES, VERDICTS, Case

MOST_CLASSES = 40


@dataclass(frozen=True)
class Draft:
    """An edition to be."""

    title: str
    classes: Sequence[str]
    multi_label: bool = False
    cases: Sequence[Case] = ()
    guidelines: str = ""
    examples: Sequence[Sequence[str]] = ()


def risk_draft(source: Collection | None, model: RiskModel) -> Draft:
    """The dataset's own cases, so that new labels and imported ones share keys, and the model's that it lacks."""
    cases = cases_in(source) if source else {}
    known = case_keys(list(cases.values()))
    cases |= {case.key: case for case in model.card.cases if case.key not in known}
    return Draft("ToS;DR's classes", CLASSES, cases=[replace(case, description="") for case in cases.values()])


def verdict_draft(cases: Iterable[Case]) -> Draft:
    """With the snapshot's own cases and no others, since coverage is counted in those."""
    return Draft("Verdicts on written lines", VERDICTS, cases=list(cases))


def case_keys(cases: Sequence[Case]) -> dict[str, str]:
    """The key among these cases for each key that a model may use. The shipped model has its own for ToS;DR's."""
    own = own_cases()
    keys = {own[match_of(case.key)].key: case.key for case in reversed(cases) if match_of(case.key) in own}
    return keys | {case.key: case.key for case in cases}


def parse_classes(text: str) -> list[str]:
    classes: dict[str, str] = {}
    for number, line in _lines(text):
        if BETWEEN_CLASSES in line or len(line) > NAME_LENGTH:
            raise BadInput(f"Line {number}: a class has up to {NAME_LENGTH} characters, and no {BETWEEN_CLASSES}.")
        if line.casefold() in classes:
            raise BadInput(f"Line {number}: {line!r} is listed twice.")
        classes[line.casefold()] = line
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise BadInput(f"A scheme has from 2 to {MOST_CLASSES} classes, one on each line, not {len(classes)}.")
    return list(classes.values())


def parse_cases(text: str, earlier: Sequence[Case]) -> list[Case]:
    """One whose title is unchanged keeps its key."""
    by_title, cases = {_one_line(case.title): case for case in earlier}, {}
    for number, (classification, topic, title) in _rows(text, "class | topic | title", least=3):
        if classification and classification.casefold() not in CLASSES:
            raise BadInput(f"Line {number}: {unknown('class', classification, CLASSES)}")
        case = by_title.get(title, Case(key_of(title), title, "", ""))
        cases[case.key] = replace(case, topic=topic[:NAME_LENGTH], classification=classification.casefold())
    return list(cases.values())


def parse_examples(text: str, classes: Sequence[str]) -> list[list[str]]:
    by_name, examples = {name.casefold(): name for name in classes}, []
    for number, (name, sentence, reason) in _rows(text, "class | sentence | why", least=2):
        if name.casefold() not in by_name:
            raise BadInput(f"Line {number}: {unknown('class', name, classes)}")
        examples.append([by_name[name.casefold()], sentence, reason])
    return examples


def as_text(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(" | ".join(map(_one_line, row)).removesuffix(" | ") for row in rows)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, _one_line(line)) for number, line in enumerate(text.splitlines(), 1) if line.strip())


def _rows(text: str, shape: str, *, least: int) -> Iterator[tuple[int, list[str]]]:
    for number, line in _lines(text):
        cells = [cell.strip() for cell in line.split("|", 2)]
        if len(cells) < least or not cells[least - 1]:
            raise BadInput(f"Line {number}: write it as “{shape}”.")
        yield number, [*cells, ""][:3]
