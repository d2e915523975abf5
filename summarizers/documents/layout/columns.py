"""Reading order. A page is cut at the gaps that run down it, into columns of text or the columns of a table."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from summarizers.documents.layout.paragraphs import is_full
from summarizers.documents.layout.printed import Box, Cell, Flow, Line, Table, Word, line_of, rows_of
from summarizers.documents.lines import MARKER, could_be_headers

Row = list[Word]
Edges = tuple[float, float]
Cells = list[list[list[Line]]]  # For each cell of a row, its paragraphs.

NARROWEST_GUTTER = 0.7  # In ems.
MOST_BOXES = 3000


def in_order(words: list[Word], leading: float, edges: Edges) -> Flow:
    """`edges` are those of the space that the words are set in."""
    if not words:
        return []
    rows, flow = rows_of(words), Flow()
    pending = [rows]
    while pending:
        rows = pending.pop()
        if not (gutter := _gutter(rows)):
            flow += _column(rows, (edges[0], _edges(rows, edges[1])[1])) if rows else []
            continue
        x, start, end = gutter
        if start:  # What stands above is read first, and this band is found again afterwards.
            pending += [rows[start:], rows[:start]]
            continue
        first, last = _beside(rows[:end], x, leading)
        if table := _table(rows[first:last], x, leading, edges[1]):
            flow += [*in_order(_words(rows[:first]), leading, edges), table]
            end = last
        else:
            end = _foot(rows, last, end, leading)
            left, right = _strips(rows[:end], [x])
            outer = _edges(rows_of(right), edges[1])
            inner = _edges(rows_of(left), outer[0] - 2 * right[0].size)
            flow += in_order(left, leading, inner) + in_order(right, leading, outer)
        pending.append(rows[end:])
    return flow


def with_tables(words: list[Word], boxes: list[Box]) -> list[Word]:
    """The words, with those of each bordered table replaced by one that stands for it."""
    for cells in _touching(boxes[:MOST_BOXES]):
        held: dict[Box, Row] = {box: [] for box in cells}
        for word in words:
            if box := next((box for box in cells if box.holds(word)), None):
                held[box].append(word)
        lefts, tops = _distinct([box.left for box in cells]), _distinct([box.top for box in cells])
        inside = {word for own in held.values() for word in own}
        right, bottom = max(box.right for box in cells), max(box.bottom for box in cells)
        if not inside or not any(
            a.right <= b.left and a.top < b.bottom and b.top < a.bottom for a in cells for b in cells
        ):
            continue
        # Highlighted phrases make boxes too, and so do the inner cells of a table with open sides.
        size, others = median(word.size for word in inside), [word for word in words if word not in inside]
        level = (word for word in others if tops[0] < word.baseline - word.size / 3 < bottom)
        if any(word.left < right + 0.8 * size and word.right > lefts[0] - 0.8 * size for word in level):
            continue
        rows: list[list[Cell]] = [[] for _ in tops]
        for box in sorted(cells):
            down = [at for at, top in enumerate(tops) if box.top - 4 < top < box.bottom - 2]
            across = sum(box.left - 4 < left < box.right - 2 for left in lefts)
            rows[down[0]].append(Cell(_cell(held[box], box), len(down), across))
        place = (lefts[0] + size / 2, right - size / 2, tops[0] + size, size)
        words = [*others, Word("table", *place, table=Table(rows))]
    return words


def _touching(boxes: list[Box]) -> Iterator[list[Box]]:
    """Groups of boxes with no more than a border between them. A box that holds others only frames them."""
    left, top, right, bottom = np.array(boxes).reshape(-1, 4).T[:, :, None]
    holds = (left < left.T) & (top < top.T) & (right > right.T) & (bottom > bottom.T)
    frames = holds.sum(axis=1) > 3
    touches = (left < right.T + 7) & (top < bottom.T + 7)
    touches &= touches.T & ~holds & ~holds.T
    unseen = set(np.flatnonzero(~frames).tolist())
    while unseen:
        group = [unseen.pop()]
        for member in group:
            near = unseen.intersection(np.flatnonzero(touches[member]).tolist())
            unseen -= near
            group += near
        if len(group) > 1:
            yield [boxes[member] for member in group]


def _distinct(places: list[float]) -> list[float]:
    return [b for a, b in pairwise([-9.0, *sorted(places)]) if b - a > 3]


def _cell(words: Row, box: Box) -> Flow:
    padding = min((word.left - box.left for word in words), default=0)
    return _column(rows_of(words), (box.left + padding, box.right - padding))


def _words(rows: list[Row]) -> Row:
    return [word for row in rows for word in row]


def _edges(rows: list[Row], limit: float = 0) -> Edges:
    """Only lines that wrap show the margin, and a long address can stick out of it."""
    margin = sorted(row[-1].right for row in rows)[int(0.93 * len(rows))]
    origin = min(row[0].left for row in rows)
    long = ((row, below) for row, below in pairwise(rows) if row[-1].right > margin - (margin - origin) / 4)
    wraps = sum(len(row) > 2 and row[-1].text.isalpha() and below[0].text.islower() for row, below in long)
    return origin, margin if wraps >= len(rows) / 6 else max(margin, limit)


def _column(rows: list[Row], edges: Edges) -> Flow:
    flow, column = Flow(), object()
    for row in rows:
        if words := [word for word in row if not word.table]:
            line = line_of(words)
            line.column, line.origin, line.margin = column, *edges
            flow.append(line)
        flow += [word.table for word in row if word.table]
    return flow


def _is_gap(width: float, after: Word) -> bool:
    return width > (0.2 if after.apart else NARROWEST_GUTTER) * after.size


def _gaps(row: Row, margin: float) -> Iterator[tuple[float, float, bool]]:
    """Each wide gap between its words, and whether it is too wide for a space, which is wider in a justified line."""
    widths = [after.left - before.right for before, after in pairwise(row)]
    for at, (width, before, after) in enumerate(zip(widths, row, row[1:], strict=False)):
        size = min(before.size, after.size)
        if _is_gap(width, after):
            is_first = at == 0 or (widths[at - 1] > size and not before.text.isalnum())
            is_marker = is_first and (len(before.text) == 1 or MARKER.fullmatch(before.text + " "))
            if not is_marker or width > 4 * size:
                others = [one for one in widths if 0.1 * size < one < 0.7 * width]
                is_telling = 2 * len(others) >= len(widths) or (width > size and row[-1].right < margin - size)
                yield before.right, after.left, width > 2 * size or (is_telling and before.text[-1] not in ".:")


def _gutter(rows: list[Row]) -> tuple[float, int, int] | None:
    """The clear vertical strip with the most lines on both sides: its place, its first row and the row after it."""
    if len(rows) < 2:
        return None
    size = median(row[0].size for row in rows)
    places = np.arange(min(row[0].left for row in rows), max(row[-1].right for row in rows), 1.0)
    lefts, rights, starts = np.zeros((3, len(places)), int)
    best, found = 0.0, None
    for at, row in enumerate(rows):
        left, right = places > row[-1].right, places < row[0].left
        clear = left | right
        for start, end, is_telling in _gaps(row, places[-1]):
            within = (places > start) & (places < end)
            clear |= within
            left, right = left | within & is_telling, right | within & is_telling
        lefts, rights, starts = (lefts + left) * clear, (rights + right) * clear, np.where(clear, starts, at + 1)
        fewer, more = np.minimum(lefts, rights), np.maximum(lefts, rights)
        scores = np.where((fewer > 1) | ((fewer == 1) & (lefts > 4) & (starts == 0)), fewer + more / 1000, 0)
        if scores.any() and scores[place := int(scores.argmax())] >= best:
            best, found = scores[place], (float(places[place]), int(starts[place]), at + 1)
    if not found or not _are_side_by_side(band := rows[found[1] : found[2]], found[0]):
        return None
    # In a narrow justified column, the spaces of a few lines can be wide and fall in line.
    is_justified = all(2 * sum(row[-1].right > places[-1] - 1 for row in some) >= len(some) for some in (band, rows))
    return None if is_justified and best < 6 and len(places) < 25 * size else found


def _are_side_by_side(rows: list[Row], x: float) -> bool:
    """An address at the top right of a letter, say, is above the text and not beside it."""
    left, right = ([row[0].baseline for row in rows_of(strip)] for strip in _strips(rows, [x]))
    slack = rows[0][0].size
    return right[0] < left[-1] + slack and left[0] < right[-1] + slack


def _strips(rows: list[Row], cuts: list[float]) -> list[Row]:
    words = _words(rows)
    return [[word for word in words if a <= word.left < b] for a, b in pairwise([-np.inf, *cuts, np.inf])]


def _pitch(above: Row, below: Row) -> float:
    return (below[0].baseline - above[0].baseline) / min(above[0].size, below[0].size)


def _beside(rows: list[Row], x: float, leading: float) -> tuple[int, int]:
    """The rows from the first to the last that reach beyond x, and any that end a cell on the left."""
    reaching = [at for at, row in enumerate(rows) if row[-1].left > x]
    first, last = reaching[0], reaching[-1] + 1
    while first and _pitch(rows[first - 1], rows[first]) < 0.8 * leading:
        first -= 1
    while last < len(rows) and _pitch(rows[last - 1], rows[last]) < 1.1 * leading:
        last += 1
    return first, last


def _foot(rows: list[Row], last: int, end: int, leading: float) -> int:
    """Where the columns end. A short heading or a footer below them is no part of the first."""
    wide = 1.3 if end < len(rows) else 4
    return next((at for at in range(last, end) if _pitch(rows[at - 1], rows[at]) > wide * leading), end)


def _table(rows: list[Row], x: float, leading: float, margin: float) -> Table | None:
    """In a table the cells of a row start together. In columns of text, paragraphs start anywhere."""
    words = sorted(_words(rows), key=lambda word: word.left)
    gaps = [(start, end) for row in rows for start, end, is_telling in _gaps(row, margin) if is_telling]
    cuts, reach = [], words[0].right
    for word in words:
        if _is_gap(word.left - reach, word) and any(a <= reach < b for a, b in gaps):
            cuts.append(word.left)
        reach = max(reach, word.right)
    if any(word.table for word in words):
        return None
    strips = _strips(rows, cuts or [x])
    found = cells_between(rows, cuts or [x], leading)
    if sum(map(is_row, found)) < max(2, 0.75 * len(found)):
        return None
    # Paragraphs can stand level by chance, so columns of one width need headers to count as a table.
    starts = [min(word.left for word in strip) for strip in strips]
    widths = np.diff([*starts, max(reach, margin) + 2 * words[0].size])
    heads = [lines[0] for cell in found[0] for lines in cell]
    has_headers = all(line.bold for line in heads) or could_be_headers([line.text for line in heads])
    is_even = np.ptp(widths) < 0.25 * widths.max() and widths.min() > 12 * words[0].size
    if is_even and not (has_headers and all(is_row(row) and len(row[0]) < 2 for row in found)):
        return None
    return as_table(found)


def cells_between(rows: list[Row], cuts: list[float], leading: float) -> list[Cells]:
    """A table's rows, if its columns part at the cuts."""
    strips = _strips(rows, cuts)
    cells = sorted(
        ((lines, column) for column, strip in enumerate(strips) if strip for lines in _cells(strip, leading)),
        key=lambda cell: cell[0][0].baseline,
    )
    found: list[Cells] = []
    bottom = -np.inf
    for lines, column in cells:
        drop = (lines[0].baseline - bottom) / lines[0].size
        is_alone = sum(abs(other[0].baseline - lines[0].baseline) < 3 for other, _ in cells) == 1
        if drop > (1.1 * leading if column and is_alone else 0.8):
            found.append([[] for _ in strips])
        found[-1][column].append(lines)
        bottom = max(bottom, lines[-1].baseline)
    return found


def as_table(rows: list[Cells]) -> Table:
    return Table([[Cell([line for lines in cell for line in lines]) for cell in row] for row in rows])


def is_row(cells: Cells) -> bool:
    """Whether its cells are level at their tops or their middles."""
    spans = np.array([(cell[0][0].baseline, cell[-1][-1].baseline) for cell in cells if cell])
    return len(spans) > 1 and min(np.ptp(spans[:, 0]), np.ptp(spans.mean(axis=1))) < 3


def _cells(words: Row, leading: float) -> Iterator[list[Line]]:
    rows = rows_of(words)
    lines = [line for line in _column(rows, _edges(rows)) if isinstance(line, Line)]
    cell = lines[:1]
    for line, following in pairwise(lines):
        wraps = len(line.words) > (1 if following.text[0].islower() else 3) and is_full(line, following, line.margin)
        if not wraps or line.bold > following.bold or following.baseline - line.baseline > 1.1 * leading * line.size:
            yield cell
            cell = []
        cell.append(following)
    yield cell
