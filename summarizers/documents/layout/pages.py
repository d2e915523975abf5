"""A document from its pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from summarizers.documents.blocks import Draft, assemble, table
from summarizers.documents.formats.grids import Merged, unmerged
from summarizers.documents.layout.columns import in_order, with_tables
from summarizers.documents.layout.continued import join_tables, rest_of
from summarizers.documents.layout.paragraphs import Paragraph, marker_of, paragraphs_of
from summarizers.documents.layout.printed import Cell, Flow, Line, Page, Table, Word, lines_in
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
    running = running_words(pages, size, leading)
    flows, margins = [Flow()], set[float]()
    for page in pages:
        body = [word for word in page.words if word not in running]
        ordered = as_tagged(page.structure, body) if page.structure else None
        above = next((last for last in flows[-1][-1:] if isinstance(last, Table)), None)
        if ordered is None and body:
            ordered = _untagged(with_tables(body, page.boxes), above, leading, _edges(body, margins, page.width))
            margins = {line.margin for line in ordered if isinstance(line, Line)}
        if above and ordered and isinstance(ordered[0], Table) and join_tables(above, ordered[0]):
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
    setting = _Typesetting(size, leading, Hyphens([line.text for flow in flows for line in lines_in(flow)]))
    unread = [number for number, page in enumerate(pages, start=1) if page.is_unread]
    return assemble((draft for flow in flows for draft in setting.drafts(flow)), unread=unread)


def _untagged(words: list[Word], above: Table | None, leading: float, edges: tuple[float, float]) -> Flow:
    """`above` is the table that the page before ended with."""
    flow = in_order(words, leading, edges)
    if not above or isinstance(flow[0], Table) or not (rest := rest_of(above, words, leading)):
        return flow
    bottom = max(line.baseline + line.size / 2 for line in lines_in([rest]))
    flow = in_order([word for word in words if word.baseline > bottom], leading, edges)
    if flow and isinstance(flow[0], Table) and join_tables(rest, flow[0]):
        del flow[0]
    return [rest, *flow]


def _leading(words: list[Word]) -> float:
    """The distance between lines, in ems, where a sentence runs on."""
    pitches = ((b.baseline - a.baseline) / b.size for a, b in pairwise(words) if b.left < a.left and b.text.islower())
    return median([pitch for pitch in pitches if 0.9 < pitch < 3] or [1.3])


def _edges(words: list[Word], margins: set[float], width: float) -> tuple[float, float]:
    """A page of short lines does not show its right margin, so it takes one of the page before."""
    right = sorted(word.right for word in words)[-1 - len(words) // 300]
    known = [margin for margin in margins if margin > right - 2 * words[0].size]
    return min(word.left for word in words), max(right, min(known, default=0.4 * width))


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
