"""A document from its pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import median

from summarizers.documents.blocks import Draft, assemble, table
from summarizers.documents.formats.grids import Merged, unmerged
from summarizers.documents.layout.columns import in_order, with_tables
from summarizers.documents.layout.paragraphs import Paragraph, is_full, is_mid_sentence, marker_of, paragraphs_of
from summarizers.documents.layout.printed import Cell, Flow, Line, Page, Table, Word
from summarizers.documents.layout.running import running_words, watermarks
from summarizers.documents.layout.spelling import Hyphens
from summarizers.documents.layout.tagged import as_tagged
from summarizers.documents.lines import MARKER, could_be_heading
from summarizers.types import Document


def read_pages(pages: list[Page]) -> Document:
    """At least one page has words."""
    words = [word for page in pages for word in page.words]
    size, leading = median([word.size for word in words if not word.ocr] or [11]), _leading(words)
    # Nothing says how large a scan's letters are.
    pages = [page.scaled(size / median(one.size for one in page.words)) if page.is_scan else page for page in pages]
    marks = watermarks(pages, size)
    pages = [replace(page, words=[word for word in page.words if word not in marks]) for page in pages]
    running = running_words(pages, size)
    flows, margins = [Flow()], set[float]()
    for page in pages:
        body = [word for word in page.words if word not in running]
        ordered = as_tagged(page.structure, body) if page.structure else None
        if ordered is None and body:
            ordered = in_order(with_tables(body, page.boxes), leading, _edges(body, margins, page.width))
            margins = {line.margin for line in ordered if isinstance(line, Line)}
        if flows[-1] and ordered and isinstance(above := flows[-1][-1], Table):
            _finish_cell(above, ordered)
        if flows[-1] and ordered and _join_tables(flows[-1][-1], ordered[0]):
            del ordered[0]
        flows[-1] += ordered or []
        if page.is_unread:  # The two sides of the gap make no sentence.
            flows.append(Flow())
    # Text on its side follows the rest. What is on several pages is a stamp.
    turned = [
        (" ".join(word.text for word in own if not word.text.isdigit()), own) for page in pages for own in page.sideways
    ]
    times = Counter(text for text, _ in turned)
    flows += [in_order(own, leading, _edges(own, set(), 0)) for text, own in turned if times[text] == 1]
    setting = _Typesetting(size, leading, Hyphens([line.text for flow in flows for line in _lines(flow)]))
    unread = [number for number, page in enumerate(pages, start=1) if page.is_unread]
    return assemble((draft for flow in flows for draft in setting.drafts(flow)), unread=unread)


def _leading(words: list[Word]) -> float:
    """The distance between lines, in ems, where a sentence runs on."""
    pitches = ((b.baseline - a.baseline) / b.size for a, b in pairwise(words) if b.left < a.left and b.text.islower())
    return median([pitch for pitch in pitches if 0.9 < pitch < 3] or [1.3])


def _edges(words: list[Word], margins: set[float], width: float) -> tuple[float, float]:
    """A page of short lines does not show its right margin, so it takes one of the page before."""
    right = sorted(word.right for word in words)[-1 - len(words) // 300]
    known = [margin for margin in margins if margin > right - 2 * words[0].size]
    return min(word.left for word in words), max(right, min(known, default=0.4 * width))


def _lines(flow: Flow) -> Iterator[Line]:
    for item in flow:
        if isinstance(item, Line):
            yield item
        else:
            yield from (line for row in item.rows for cell in row for line in _lines(cell.flow))


def _finish_cell(table: Table, below: Flow) -> None:
    """Without borders or headers, the rest of a cell that a page's end cut looks like a paragraph. It is moved back."""
    for cell in table.rows[-1][1:]:
        for last in list(_lines(cell.flow))[-1:]:
            is_under = (isinstance(one, Line) and abs(one.left - last.left) < last.size for one in below)
            count = len(list(takewhile(bool, is_under)))
            # A long line that ends in a small word runs on, even into a name.
            is_open = len(last.words) > 5 and last.words[-1].text.islower() and last.text[-1].isalpha()
            if count and (is_open or is_mid_sentence(last, next(_lines(below)))):
                cell.flow.extend(below[:count])
                del below[:count]


def _join_tables(above: Line | Table, below: Line | Table) -> bool:
    """A table goes on over a page's end. Its headers may be repeated there, and a row may be cut in two."""
    if isinstance(above, Line) or isinstance(below, Line):
        return False
    if max(map(len, above.rows[-3:])) != max(map(len, below.rows)):
        return False
    # Repeated headers that were taken for the page's running head leave an empty row.
    heads = [[], *(_wording(row) for row in above.rows[:3])]
    rows = below.rows[next((at for at, row in enumerate(below.rows) if _wording(row) not in heads), len(below.rows)) :]
    if len(rows) == len(below.rows) and len(rows[0]) > 1 and (below.header_rows or _is_bold(rows[0])):
        return False
    if rows and len(rows[0]) == len(above.rows[-1]) and _is_cut(above.rows[-1], rows[0]):
        for cell, rest in zip(above.rows[-1], rows.pop(0), strict=True):
            cell.flow.extend(rest.flow)
    above.rows += rows
    return True


def _wording(row: list[Cell]) -> list[str]:
    return [line.text for cell in row for line in _lines(cell.flow)]


def _is_bold(row: list[Cell]) -> bool:
    return all(cell.flow and all(line.bold for line in _lines(cell.flow)) for cell in row)


def _is_cut(row: list[Cell], rest: list[Cell]) -> bool:
    cells = [(list(_lines(a.flow)), list(_lines(b.flow))) for a, b in zip(row, rest, strict=True)]
    ends = [(a[-1], b[0], len(a) + len(a[-1].words)) for a, b in cells if a and b]
    if ends and ends[0][0].tag:
        return any(a.tag and b.tag and a.tag.block == b.tag.block for a, b, _ in ends) or not rest[0].flow
    return not rest[0].flow or any(
        length > 3 and is_mid_sentence(a, b) and is_full(a, b, a.margin) for a, b, length in ends
    )


class _Typesetting:
    def __init__(self, size: float, leading: float, hyphens: Hyphens) -> None:
        self.size, self.leading, self.hyphens = size, leading, hyphens

    def drafts(self, flow: Flow, *, in_cell: bool = False) -> Iterator[Draft]:
        indents: list[float] = []
        for piece in paragraphs_of(flow, self.size, self.leading):
            if isinstance(piece, Table):
                yield from table(unmerged(list(map(self._cell, row)) for row in piece.rows), piece.header_rows)
            else:
                yield self._draft(piece, indents, in_cell)

    def _cell(self, cell: Cell) -> Merged:
        return Merged(list(self.drafts(cell.flow, in_cell=True)), cell.rows, cell.columns)

    def _draft(self, paragraph: Paragraph, indents: list[float], in_cell: bool) -> Draft:
        """`indents` are those of the list items that it may stand under."""
        first, tag = paragraph[0], paragraph[0].tag
        text, ocr = self.hyphens.join([line.text for line in paragraph]), any(line.words[0].ocr for line in paragraph)
        if (tag and tag.is_note) or (first.mark and first.size < 0.95 * self.size):
            return Draft(text, is_note=True, marker=first.mark, ocr=ocr)
        stands_out = first.size > 1.15 * self.size or text.isupper() or all(line.bold for line in paragraph)
        is_heading = stands_out and not in_cell and could_be_heading(re.sub(r"^\d+ |(?<![A-Z])\.$", "", text))
        if is_heading or (tag and tag.level):
            indents.clear()
            return Draft(text, level=(tag and tag.level) or (1 if first.size > 1.4 * self.size else 2), ocr=ocr)
        marker, indent = marker_of(first) if marker_of(first) != text else "", first.left - first.origin
        while indents and indents[-1] > indent - 0.7 * first.size:
            indents.pop()
        depth = tag.depth + (not marker) if tag and tag.depth >= 0 else len(indents)
        if not marker:
            return Draft(text, depth=depth, ocr=ocr)
        indents.append(indent)
        is_number = (found := MARKER.match(text)) and found["number"]
        return Draft(text[len(marker) :], marker=marker if is_number else "•", depth=depth, ocr=ocr)
