"""A table that goes on over a page's end. Its headers may be repeated there, and a row may be cut in two."""

from itertools import pairwise, takewhile

from summarizers.documents.layout.columns import NARROWEST_GUTTER, Edges, Row, as_table, cells_between, is_row
from summarizers.documents.layout.paragraphs import is_full, is_mid_sentence
from summarizers.documents.layout.printed import Cell, Line, Table, Word, lines_in, rows_of


def rest_of(above: Table, words: list[Word], leading: float) -> Table | None:
    """One row, or the end of one, is too little to be known as a table. So it is read by the columns above."""
    rows, cuts = _in_columns(rows_of(words), _gutters(above))
    if not (rows and cuts):
        return None
    found = cells_between(rows, cuts, leading)
    table = as_table(found)
    heads = _repeated(above, table)
    end = heads + 1 + len(list(takewhile(is_row, found[heads + 1 :])))
    first = table.rows[0]
    has_new_row = len(cuts) > 1 and is_row(found[0])  # Two cells could as well be two columns of text.
    if heads or has_new_row or (end > 1 and not first[0].flow) or _runs_on(above.rows[-1], first):
        return Table(table.rows[:end])
    return None


def join_tables(above: Table, below: Table) -> bool:
    if max(map(len, above.rows[-3:])) != max(map(len, below.rows)):
        return False
    rows = below.rows[_repeated(above, below) :]
    if len(rows) == len(below.rows) and len(rows[0]) > 1 and (below.header_rows or _is_bold(rows[0])):
        return False
    if rows and len(rows[0]) == len(above.rows[-1]) and _is_cut(above.rows[-1], rows[0]):
        for cell, rest in zip(above.rows[-1], rows.pop(0), strict=True):
            cell.flow.extend(rest.flow)
    above.rows += rows
    return True


def _gutters(table: Table) -> list[Edges]:
    whole = [row for row in table.rows if len(row) == len(table.rows[-1])]
    columns = [[line for cell in cells for line in lines_in(cell.flow)] for cells in zip(*whole, strict=True)]
    if not all(columns):
        return []
    return [(max(line.right for line in a), min(line.left for line in b)) for a, b in pairwise(columns)]


def _in_columns(rows: list[Row], gutters: list[Edges]) -> tuple[list[Row], list[float]]:
    """The first rows, as long as they leave some of each gutter clear, and a place in each gutter."""
    for at, row in enumerate(rows):
        narrowed = [_narrowed(gutter, row) for gutter in gutters]
        if any(word.table for word in row) or any(b - a < NARROWEST_GUTTER * row[0].size for a, b in narrowed):
            rows = rows[:at]
            break
        gutters = narrowed
    return rows, [(a + b) / 2 for a, b in gutters]


def _narrowed(gutter: Edges, row: Row) -> Edges:
    start, end = gutter
    spaces = zip([start, *(word.right for word in row)], [*(word.left for word in row), end], strict=True)
    return max(((max(a, start), min(b, end)) for a, b in spaces), key=lambda space: space[1] - space[0])


def _repeated(above: Table, below: Table) -> int:
    """Count the rows of headers that it starts with."""
    heads = [_wording(row) for row in above.rows[:3]]
    return len(list(takewhile(lambda row: _wording(row) in heads, below.rows)))


def _wording(row: list[Cell]) -> list[str]:
    return [line.text for cell in row for line in lines_in(cell.flow)]


def _is_bold(row: list[Cell]) -> bool:
    return all(cell.flow and all(line.bold for line in lines_in(cell.flow)) for cell in row)


def _ends(row: list[Cell], rest: list[Cell]) -> list[tuple[Line, Line, int]]:
    """For each column with text in both: the lines on either side of the page's end, and a length of the cell above."""
    cells = [(list(lines_in(a.flow)), list(lines_in(b.flow))) for a, b in zip(row, rest, strict=True)]
    return [(a[-1], b[0], len(a) + len(a[-1].words)) for a, b in cells if a and b]


def _runs_on(row: list[Cell], rest: list[Cell]) -> bool:
    """A long line that ends in a small word runs on, even into a name."""
    return not rest[0].flow and any(
        abs(a.left - b.left) < a.size
        and (is_mid_sentence(a, b) or (len(a.words) > 5 and a.words[-1].text.islower() and a.text[-1].isalpha()))
        for a, b, _ in _ends(row, rest)
    )


def _is_cut(row: list[Cell], rest: list[Cell]) -> bool:
    ends = _ends(row, rest)
    if ends and ends[0][0].tag:
        return any(a.tag and b.tag and a.tag.block == b.tag.block for a, b, _ in ends) or not rest[0].flow
    return not rest[0].flow or any(
        length > 3 and is_mid_sentence(a, b) and is_full(a, b, a.margin) for a, b, length in ends
    )
