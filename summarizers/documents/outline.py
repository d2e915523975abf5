"""This module finds which block leans on which, and the blocks of a text that came without any."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from summarizers.documents.lines import CELL_SEPARATOR, EMPTY_CELL, MARKER, SENTENCE_END, could_be_headers
from summarizers.types import NO_PARENT, Block, Cell, Document

LETTER = re.compile(r"[^\W\d_]")
OPENING = re.compile(r"\s*(?:#{1,6} +)?")
INNER_STOP = re.compile(r"[.!?…][\"'”’»)\]]*\s")
COLONS = (":", "：")
POINTS_AHEAD = re.compile(r"\b(?:the following|as follows|below)\b[^.!?]*[.!]?$", re.I)
LEFT_OPEN = re.compile(r"(?:\b(?:not|never|may|will|shall|must|to|that|if|for|with|of|includ(?:es?|ing))|[–—…])$", re.I)


def outlined(document: Document) -> Document:
    """Return the document with blocks: its own, or else those that its lines show."""
    if document.blocks:
        return document
    return replace(document, blocks=linked(document.text, list(_blocks_by_line(document)), is_guess=True))


def body_start(text: str, block: Block) -> int:
    """Return where a block's words begin, after its bullet or number."""
    line = text[block.start : block.end]
    opening = OPENING.match(line)
    at = opening.end() if opening else 0
    if block.marker and line.startswith(block.marker, at):
        return block.end - len(line[at + len(block.marker) :].lstrip())
    return block.start + (marker.end() if (marker := MARKER.match(line, at)) else at)


def holds_blocks(blocks: Sequence[Block], number: int) -> bool:
    """Say whether it is a row whose text belongs to the blocks that follow it."""
    return number + 1 < len(blocks) and blocks[number + 1].start < blocks[number].end


def lead_in_of(document: Document, number: int) -> int:
    """Return the block that introduces this one. A colon further out counts for more than a bare name."""
    block = document.blocks[number]
    if block.kind == "note" or (block.kind == "paragraph" and block.level):
        return NO_PARENT
    above = [(one, document.blocks[one]) for one in document.above(number)]
    texts = {one: document.text[at.start : at.end] for one, at in above if not holds_blocks(document.blocks, one)}
    bare = (one for one, text in texts.items() if not SENTENCE_END.search(text))
    return next((one for one, text in texts.items() if _introduces(text)), next(bare, NO_PARENT))


def closes_lists(paragraph: str) -> bool:
    """Say whether `linked` starts afresh at a paragraph that is in no list or table, as it does at a heading."""
    is_plain = paragraph[:1].isupper() and LETTER.match(paragraph) and not MARKER.match(paragraph)
    return bool(is_plain) and not _is_unfinished(paragraph)


def linked(text: str, blocks: Sequence[Block], *, is_guess: bool = False) -> tuple[Block, ...]:
    """Give the blocks their parents: by the file's own nesting, and else by colons and the shapes of markers."""
    found: list[Block] = []
    lists, nesting, row, latest = _OpenLists(), _Nesting(text, blocks), NO_PARENT, NO_PARENT
    for number, block in enumerate(blocks):
        if block.kind == "note":
            found.append(block._replace(parent=latest))
            continue
        leaves_row = row != NO_PARENT and block.start >= blocks[row].end
        opens_a_cell = row != NO_PARENT and any(block.start == cell.start for cell in blocks[row].cells)
        if block.kind == "heading" or opens_a_cell or leaves_row:
            lists, nesting, row = _OpenLists(), _Nesting(text, blocks), NO_PARENT if leaves_row else row
        latest, at = number, body_start(text, block)
        body, style, parent = text[at : block.end], _style(text, block, at), NO_PARENT
        if holds_blocks(blocks, number):
            found.append(block)
            row = number
            continue
        if block.kind != "heading" and LETTER.search(body):
            parent = lists.lead_in_of(body, style)
            if body.endswith(COLONS):
                lists.open(number, style)
        if not is_guess:
            is_sibling = block.kind == "item" and parent != NO_PARENT and lists.styles[parent] == style
            parent = nesting.parent_of(number, body, style, NO_PARENT if is_sibling else parent)
        if block.kind == "paragraph" and (style or (parent != NO_PARENT and not block.level)):
            block = block._replace(kind="item", marker=text[block.start : at].strip())
        found.append(block._replace(parent=max(parent, row)))
    return tuple(found)


class _Nesting:
    """It tracks what a list at each depth would belong to, where the file itself says how deep its items are."""

    def __init__(self, text: str, blocks: Sequence[Block]) -> None:
        self._text, self._blocks = text, blocks
        self._owners: dict[int, int] = {}
        self._first_style: str | None = None

    def parent_of(self, number: int, body: str, style: str, guess: int) -> int:
        block = self._blocks[number]
        if block.kind != "item" and not (block.kind == "paragraph" and block.level):
            self._owners, self._first_style = {} if block.cells else {0: number}, None
            return guess
        owners = self._owners = {depth: one for depth, one in self._owners.items() if depth <= block.level}
        if block.kind == "item" and list(owners) == [0]:
            # A paragraph introduces only the list that follows it, and not the clauses that go on after that.
            if self._first_style not in (None, style) or not (self._first_style or self._leads(owners[0], body)):
                del owners[0]
            self._first_style = style
        outer = owners[max(owners)] if owners else NO_PARENT
        if block.kind == "item":
            owners[block.level + 1] = number
        elif _introduces(body):
            owners[block.level] = number
        return max(outer, guess) if style else outer

    def _leads(self, number: int, first_item: str) -> bool:
        """Say whether a list goes on from the heading or paragraph above it."""
        block = self._blocks[number]
        words = self._text[block.start : block.end]
        if block.kind == "heading":
            return words.endswith(COLONS) or (first_item[:1].islower() and not SENTENCE_END.search(words))
        return _introduces(words) or not SENTENCE_END.search(words)


def _is_unfinished(text: str) -> bool:
    return not SENTENCE_END.search(text) and not text.endswith(":") and not INNER_STOP.search(text)


def _introduces(text: str) -> bool:
    return text.endswith(COLONS) or bool(POINTS_AHEAD.search(text[-200:]) or LEFT_OPEN.search(text[-20:]))


def _blocks_by_line(document: Document) -> Iterator[Block]:
    levels = {heading.end: heading.level for heading in document.headings}
    lines = re.finditer(r"\S(?:[^\n]*\S)?", document.text)
    for separators, group in groupby(lines, lambda line: line.end() not in levels and line[0].count(CELL_SEPARATOR)):
        members = list(group)
        if separators and len(members) > 1:
            yield from _rows(members)
            continue
        for line in members:
            if line.end() in levels:
                yield Block("heading", *line.span(), levels[line.end()])
            else:
                indent = line.start() - document.text.rfind("\n", 0, line.start()) - 1
                yield Block("paragraph", *line.span(), indent // 2 if MARKER.match(line[0]) else 0)


def _rows(lines: Sequence[re.Match[str]]) -> Iterator[Block]:
    rows = [line[0].split(CELL_SEPARATOR) for line in lines]
    headers = ["" if name == EMPTY_CELL else name for name in rows[0]]
    has_headers = could_be_headers(headers)
    for number, (line, texts) in enumerate(zip(lines, rows, strict=True)):
        cells, start = [], line.start()
        for text, header in zip(texts, headers, strict=True):
            cells.append(
                Cell(start, start + len(text) * (text != EMPTY_CELL), header if has_headers and number else "")
            )
            start += len(text) + len(CELL_SEPARATOR)
        yield Block("header" if has_headers and not number else "row", *line.span(), number, cells=tuple(cells))


def _style(text: str, block: Block, body_at: int) -> str:
    """The items of one list share their indentation and the shape of their marker."""
    marker = text[block.start : body_at].strip().lstrip("# ")
    shape = re.sub(r"\d+", "1", re.sub(r"[a-zA-Z]+", "a", marker))
    return shape and text[text.rfind("\n", 0, block.start) + 1 : block.start] + shape


@dataclass
class _List:
    lead_in: int
    style: str | None = None


class _OpenLists:
    """These are the lists that the next line could belong to, the innermost last."""

    def __init__(self) -> None:
        self._lists: list[_List] = []
        self.styles: dict[int, str] = {}

    def open(self, lead_in: int, style: str) -> None:
        self._lists.append(_List(lead_in))
        self.styles[lead_in] = style

    def lead_in_of(self, body: str, style: str) -> int:
        if self._lists and (style or body[0].islower() or _is_unfinished(body)):
            while self._lists:
                innermost = self._lists[-1]
                is_sibling = any(outer.style == style for outer in self._lists[:-1])
                if innermost.style == style or (innermost.style is None and not is_sibling):
                    innermost.style = style
                    return innermost.lead_in
                if innermost.style and style.startswith(" ") and len(style) > len(innermost.style):
                    return innermost.lead_in  # A deeper item, under one that has no colon.
                self._lists.pop()
        self._lists.clear()
        return NO_PARENT
