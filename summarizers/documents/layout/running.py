"""What is printed on a page but is no part of its text: headers, footers, page numbers and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, takewhile
from statistics import median

from summarizers.documents.layout.columns import in_order, with_tables
from summarizers.documents.layout.printed import Page, Table, Word, lines_in, rows_of

MOST_LINES = 8
PAGES_TRIED = 3
EDGE = 0.2  # The share of a page's height, at the top and at the bottom, where they can stand.
PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|seite|pagina|página|p\.)\s*)?(?:\d{1,3}|[ivx]{1,4})(?:\s*(?:/|of|sur|von|de|di)\s*\d+)?[^\w.]*",
    re.I,
)

Row = list[Word]


def running_words(pages: list[Page], body_size: float, leading: float) -> set[Word]:
    """Lines that recur at one height on many pages, and that stand apart from the text at its top or bottom."""
    rows = [rows_of(page.words) for page in pages]
    places: defaultdict[object, list[tuple[int, float]]] = defaultdict(list)
    edges = [(number, side) for number, own in enumerate(rows) for side in (own, own[::-1])]
    for number, side in edges:
        for row in _at_edge(side, pages[number]):
            for key in _keys(row, number, body_size):
                places[key].append((number, _from_edge(row, pages[number])))
    # The first page often has none, and left and right pages may each have their own.
    enough = max(2, min(6, (sum(map(bool, rows)) - 1) // 2))

    def recurs(row: Row, number: int) -> bool:
        height, slack = _from_edge(row, pages[number]), 30 if row[0].ocr else 3
        near = ([one for one in places[key] if abs(one[0] - number) <= 12] for key in _keys(row, number, body_size))
        return _is_page_number(row) or any(
            len({page for page, at in found if abs(at - height) < slack}) >= enough for found in near
        )

    def could_run(number: int, row: Row) -> bool:
        # One letter that OCR misreads makes small print differ.
        return recurs(row, number) or (row[0].ocr and row[0].size < body_size)

    votes: list[tuple[object, Row, bool]] = []
    for number, side in edges:
        outer = list(takewhile(partial(could_run, number), _at_edge(side, pages[number])))
        ends = (at + 1 for at, row in enumerate(outer) if recurs(row, number) and _stands_apart(side, at, body_size))
        depth = max(ends, default=0)
        for at, row in enumerate(outer):
            is_number = at == 0 and _is_page_number(row)
            votes.append((is_number or next(_keys(row, number, body_size)), row, is_number or at < depth))
    # On a full page a footer comes close to the text, so each line goes the way that it does on most pages.
    balance: Counter[object] = Counter()
    for key, _, is_apart in votes:
        balance[key] += 1 if is_apart else -1
    running = {word for key, row, _ in votes if balance[key] >= 0 for word in row}
    running -= _table_headers(pages, rows, running, body_size, leading)
    return running if len(running) < sum(len(page.words) for page in pages) else set()


def _table_headers(
    pages: list[Page], rows: list[list[Row]], running: set[Word], body_size: float, leading: float
) -> set[Word]:
    """A long table's headers recur too. They have the same words each time, and stand close over its columns."""
    alike: defaultdict[str, list[tuple[Page, list[Row], list[Row]]]] = defaultdict(list)
    for page, own in zip(pages, rows, strict=True):
        start = end = len(list(takewhile(lambda row: row[0] in running, own)))
        if not 0 < end < len(own) or own[end][0].baseline - own[end - 1][0].baseline > 4 * body_size:
            continue
        start -= 1
        while start and own[start][0].baseline - own[start - 1][0].baseline < 1.1 * leading * own[start][0].size:
            start -= 1
        if own[start][0].size > 0.8 * body_size:
            below = [row for row in own[end:] if row[0] not in running]
            alike[" ".join(map(_text, own[start:end]))].append((page, own[start:end], below))
    headers = set()
    for found in (found for found in alike.values() if len(found) > 1):
        votes = [_are_headers(*one, leading) for one in found[:PAGES_TRIED]]
        if 2 * sum(votes) >= len(votes):
            headers |= {word for _, head, _ in found for row in head for word in row}
    return headers


def _are_headers(page: Page, head: list[Row], below: list[Row], leading: float) -> bool:
    words = [word for row in head + below for word in row]
    edges = min(word.left for word in words), max(word.right for word in words)
    table = in_order(with_tables(words, page.boxes), leading, edges)[0]
    if not isinstance(table, Table) or len(table.rows[0]) < 2 or not all(cell.flow for cell in table.rows[0][1:]):
        return False
    held = {word for line in lines_in([table]) for word in line.words}
    return head[0][-1] in held and below[0][-1] in held


def _stands_apart(side: list[Row], at: int, body_size: float) -> bool:
    """Whether the text starts after this row. A sentence in the text's own type needs a wider gap to show that."""
    row, pitches = side[at], [abs(a[0].baseline - b[0].baseline) for a, b in pairwise(side)]
    is_prose = abs(row[0].size / body_size - 1) < 0.05 and (len(row) > 9 or row[-1].text.endswith("."))
    if at == len(pitches):
        return not is_prose
    usual = median(pitches) if len(pitches) > 5 else min(median(pitches), 2 * body_size)
    is_smaller = row[0].size < 0.9 * min(body_size, side[at + 1][0].size)
    return is_smaller or pitches[at] > max(1.4 * usual, 3 * body_size * is_prose)


def _is_page_number(row: Row) -> bool:
    return bool(PAGE_NUMBER.fullmatch(_text(row))) and not any(word.raised for word in row)


def watermarks(pages: list[Page], body_size: float) -> set[Word]:
    """Faint or large words that lie over others, and the same words wherever else they are printed."""

    def is_suspect(word: Word) -> bool:
        return not word.ocr and (word.faint or word.size > 1.8 * body_size)

    def covers(mark: Word, word: Word) -> bool:
        is_level = mark.baseline - 0.65 * mark.size < word.baseline < mark.baseline + 0.65 * word.size
        return is_level and min(mark.right, word.right) - max(mark.left, word.left) > word.size / 2

    found = set()
    for page in pages:
        others = [word for word in page.words if not is_suspect(word)]
        for row in rows_of(filter(is_suspect, page.words)):
            near = [word for word in others if abs(word.baseline - row[0].baseline) < row[0].size]
            if any(covers(mark, word) for mark in row for word in near):
                found |= {(mark.text, mark.size, mark.faint) for mark in row}
    return {word for page in pages for word in page.words if (word.text, word.size, word.faint) in found}


def _at_edge(side: list[Row], page: Page) -> Iterator[Row]:
    is_top = len(side) > 1 and side[0][0].baseline < side[-1][0].baseline
    for row in side[:MOST_LINES]:
        height = _from_edge(row, page)
        if abs(height) < EDGE * min(page.height, 900) and (len(side) == 1 or (height > 0) == is_top):
            yield row


def _from_edge(row: Row, page: Page) -> float:
    """Negative from the bottom."""
    return row[0].baseline - (page.height if row[0].baseline > page.height / 2 else 0)


def _keys(row: Row, page: int, body_size: float) -> Iterator[object]:
    """Its wording. A header that names each page's section is known by the page number beside it."""
    text = _text(row)
    if row[0].size > 1.1 * body_size:
        yield text
        return
    yield re.sub(r"\W+", "", re.sub(r"\d+", "0", text))
    for word, beside in (row[:2], row[:-3:-1]) if len(row) > 1 else ():
        if word.text.isdecimal() and abs(word.left - beside.left) > 8 * word.size:
            yield int(word.text[:9]) - page


def _text(row: Row) -> str:
    return " ".join(word.text for word in row)
