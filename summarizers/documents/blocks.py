"""Every reader makes drafts of its file, which are then laid out as a document's text and blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from summarizers.documents.lines import CELL_SEPARATOR, CROSSES, EMPTY_CELL, MARKER, could_be_headers
from summarizers.documents.outline import closes_lists, linked
from summarizers.io.decoding import clean
from summarizers.io.memo import remembered
from summarizers.types import Block, Cell, Document, Heading

TICKS = dict.fromkeys("✓✔☑✅√", "Yes") | dict.fromkeys(CROSSES, "No")


@dataclass(frozen=True)
class Draft:
    """A draft is a block that has no place in a text yet.

    A heading has a `level` from 1. A list item has a `marker` and a `depth` from 0, and its further paragraphs are one
    deeper. A note comes after what it remarks on. Only `table` makes rows, and it takes a bold first row for the
    headers.
    """

    text: str
    level: int = 0
    marker: str = ""
    depth: int = 0
    is_note: bool = False
    is_bold: bool = False
    ocr: bool = False
    row: "Row | None" = None


Cells = Sequence[Sequence[Draft]]


@dataclass(frozen=True)
class Row:
    cells: Cells
    number: int
    is_header: bool
    headers: Sequence[str]


def as_notes(drafts: Iterable[Draft]) -> list[Draft]:
    return [replace(draft, level=0, is_note=not draft.row) for draft in drafts]


def table(rows: Iterable[Cells], header_rows: int | None = None) -> list[Draft]:
    """A row lists its cells, and a cell its drafts. Unless the file says how many rows are headers, that is guessed.

    A table that only lays out the page gives just what it holds.
    """
    given = [[_tidy(cell) for cell in cells] for cells in rows]
    tidy = [[_as_cell(cell) for cell in cells] for cells in given]
    filled = [(number, cells) for number, cells in enumerate(tidy) if any(cells)]
    wide = [(number, cells) for number, cells in filled if sum(map(bool, cells)) > 1]
    if not wide:
        return [draft for cells in given for cell in cells for draft in cell]
    if all(_is_item(cells) for _, cells in wide):
        return [draft for cells in given for draft in _as_item(cells)]
    if header_rows is None:
        is_bold = [all(draft.is_bold for cell in cells for draft in cell) for _, cells in wide[:2]]
        has_headers = len(wide) > 1 and (is_bold == [True, False] or could_be_headers(list(map(_words, wide[0][1]))))
        header_rows = wide[0][0] + 1 if has_headers else 0
    heads = [cells for number, cells in filled if number < header_rows and len(cells) > 1]
    headers = [
        ", ".join(dict.fromkeys(_words(cells[column]) for cells in heads if any(cells[column : column + 1])))
        for column in range(max(map(len, tidy), default=0))
    ]
    drafts = []
    for place, (number, cells) in enumerate(filled):
        inner = [draft for cell in cells for draft in cell]
        lays_out = any(draft.row or (draft.level and number >= header_rows) for draft in inner) or len(filled) == 1
        if lays_out and not _is_one_line(cells):
            drafts += [draft for cell in given[number] for draft in cell]
        else:
            is_header = number < header_rows and len(cells) > 1
            names = headers if len(cells) > 1 and not is_header else [""] * len(cells)
            drafts.append(Draft("", ocr=any(one.ocr for one in inner), row=Row(cells, place, is_header, names)))
            drafts += dict.fromkeys(draft for cell in given[number] for draft in cell if draft.is_note)
    return drafts


def assemble(drafts: Iterable[Draft], title: str = "", unread: Iterable[int] = ()) -> Document:
    """Each block gets a line, with a blank line between them except within a list."""
    page = _Page()
    for draft in _tidy(drafts):
        page.add(draft)
    text = "".join(page.parts)
    headings = tuple(Heading(block.start, block.end, block.level) for block in page.blocks if block.kind == "heading")
    return Document(text, headings, title=_spaced(title), blocks=linked(text, page.blocks), unread=tuple(unread))


def opens_section(draft: Draft) -> bool:
    """Say whether it and the drafts after it are laid out and split the same, whatever comes before."""
    if draft.row or draft.is_note or not (text := _spaced(draft.text)):
        return False
    return bool(draft.level) or (not (draft.marker or draft.depth) and closes_lists(text))


@remembered
def _spaced(text: str) -> str:
    return " ".join(clean(text).split())


def _tidy(drafts: Iterable[Draft]) -> list[Draft]:
    return [draft for draft in map(_tidied, drafts) if draft.text or draft.row]


def _tidied(draft: Draft) -> Draft:
    text, marker = _spaced(draft.text), draft.marker and _spaced(draft.marker)
    return draft if (text, marker) == (draft.text, draft.marker) else replace(draft, text=text, marker=marker)


def _as_cell(cell: Sequence[Draft]) -> list[Draft]:
    """Its notes will follow its row, bold type makes no heading there, and a tick or a cross is a word."""
    own = [replace(draft, level=0) if draft.is_bold else draft for draft in cell if not draft.is_note]
    return [replace(draft, text=TICKS.get(draft.text.strip("\ufe0e\ufe0f"), draft.text)) for draft in own]


def _is_item(cells: Cells) -> bool:
    """Lists are often laid out as tables, with the markers in a column of their own."""
    marker, *rest = (cell for cell in cells if cell)
    return len(rest) == 1 and not rest[0][0].row and bool(MARKER.fullmatch(f"{_words(marker)} "))


def _as_item(cells: Cells) -> list[Draft]:
    drafts = [draft for cell in cells for draft in cell]
    if sum(map(bool, cells)) != 2 or not _is_item(cells):
        return drafts
    marker, first, *rest = drafts
    return [replace(first, marker=marker.text), *(replace(draft, depth=draft.depth + 1) for draft in rest)]


def _words(cell: Sequence[Draft]) -> str:
    return " ".join(draft.text for draft in cell)


def _is_one_line(cells: Cells) -> bool:
    return sum(map(bool, cells)) > 1 and all(len(cell) < 2 and not any(one.row for one in cell) for cell in cells)


class _Page:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.blocks: list[Block] = []
        self.length, self.in_list = 0, False

    def add(self, draft: Draft) -> None:
        if draft.row:
            self._row(draft.row, draft.ocr)
            return
        is_item = bool(draft.marker) and not draft.level and not draft.is_note
        start = self._line(f"{draft.marker} {draft.text}".lstrip(), draft.depth if is_item else None)
        block = Block("item" if is_item else "paragraph", start, self.length, draft.depth, draft.marker, ocr=draft.ocr)
        if draft.is_note:
            block = block._replace(kind="note", level=0)
        elif draft.level:
            block = block._replace(kind="heading", level=draft.level)
        self.blocks.append(block)

    def _line(self, text: str, depth: int | None = None) -> int:
        gap = "" if not self.parts else "\n" if self.in_list and depth is not None else "\n\n"
        self.parts.append(gap + "  " * (depth or 0) + text)
        self.length += len(self.parts[-1])
        self.in_list = depth is not None
        return self.length - len(text)

    def _row(self, row: Row, ocr: bool) -> None:
        """Simple cells share one line. Cells that hold paragraphs or lists keep them, one after another."""
        at, spans = len(self.blocks), []
        if _is_one_line(row.cells):
            texts = list(map(_words, row.cells))
            reached = start = self._line(CELL_SEPARATOR.join(text or EMPTY_CELL for text in texts))
            for text in texts:
                spans.append((reached, reached + len(text)))
                reached += len(text or EMPTY_CELL) + len(CELL_SEPARATOR)
        else:
            for cell in row.cells:
                first = len(self.blocks)
                for draft in cell:
                    self.add(draft)
                spans.append((self.blocks[first].start if cell else self.length, self.length))
            start = self.blocks[at].start
        cells = tuple(
            Cell(max(start, a), max(start, b), name) for (a, b), name in zip(spans, row.headers, strict=False)
        )
        block = Block("header" if row.is_header else "row", start, self.length, row.number, cells=cells, ocr=ocr)
        self.blocks.insert(at, block)
