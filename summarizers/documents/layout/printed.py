"""What stands on a page. Lengths are in points from its top left corner."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from summarizers.documents.lines import are_cents

NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}(?:[,–-] ?\d{1,3})*|[*∗†‡§¶]+|[a-z]|[ivx]+)[\])]?,?")
RAISED_DIGITS = re.compile(r"(?<=[^\W\d_]{3}|..[.,;:)”])[¹²³⁰⁴-⁹]+(?!\S)")
RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
UNITS = {"m", "cm", "km", "ft"}


@dataclass(slots=True, eq=False)
class Word:
    """A word, or a part of one in another style. A table with borders takes its place on the page as one word.

    It is `apart` if no space is drawn before it on a page that draws its spaces. `content` is its number in a tagged
    PDF's structure.
    """

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    faint: bool = False
    after_space: bool = True
    apart: bool = False
    raised: bool = False
    ocr: bool = False
    content: int = -1
    table: "Table | None" = None


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, word: Word) -> bool:
        middle = word.baseline - word.size / 3
        return self.left <= (word.left + word.right) / 2 <= self.right and self.top <= middle <= self.bottom


class Tag(NamedTuple):
    """What a tagged PDF says of a line. `block` is the same on every page that the block runs over."""

    block: tuple[int, ...] = ()
    level: int = 0
    depth: int = -1
    is_note: bool = False


class Line:
    """`origin` and `margin` are the edges of its column. `mark` is the note mark that it starts with."""

    def __init__(self, words: list[Word], tag: Tag | None = None) -> None:
        self.tag = tag
        self.column = object()
        self.origin = self.left = min(word.left for word in words)
        self.margin = self.right = max(word.right for word in words)
        self.mark = words[0].text if len(words) > 1 and _is_mark(words[0], words[0]) else ""
        self.words = words[1:] if self.mark else words
        longest = max(self.words, key=lambda word: len(word.text))
        self.baseline, self.size = longest.baseline, longest.size
        self.bold = longest.bold and all(word.bold for word in self.words[1:] if word.text[0].isalpha())
        self.text = RAISED_DIGITS.sub("", _text(self.words))


class Cell(NamedTuple):
    flow: "Flow"
    rows: int = 1
    columns: int = 1


@dataclass(eq=False)
class Table:
    rows: list[list[Cell]]
    header_rows: int | None = None


Flow = list[Line | Table]


@dataclass
class Page:
    """`boxes` are the areas that its rules and shading enclose. `structure` is a tagged page's tree.

    `sideways` has the words of each other direction, each as if the page were turned that way.
    """

    width: float = 0
    height: float = 0
    words: list[Word] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    sideways: list[list[Word]] = field(default_factory=list)
    structure: "Element | None" = None
    is_unread: bool = False

    @property
    def is_scan(self) -> bool:
        return bool(self.words) and all(word.ocr for word in self.words)

    def scaled(self, by: float) -> "Page":
        words = [
            replace(one, left=by * one.left, right=by * one.right, baseline=by * one.baseline, size=by * one.size)
            for one in self.words
        ]
        boxes = [Box(*(by * edge for edge in box)) for box in self.boxes]
        return replace(self, width=by * self.width, height=by * self.height, words=words, boxes=boxes)


class Element(NamedTuple):
    """A node of a tagged PDF's structure. Its children are elements, and the `content` numbers of words."""

    role: str
    path: tuple[int, ...]
    children: list["Element | int"]
    rows: int = 1
    columns: int = 1


def rows_of(words: Iterable[Word]) -> list[list[Word]]:
    """The words of each baseline, from the top down and from left to right."""
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if rows and word.baseline - rows[-1][0].baseline < 0.3 * min(word.size, rows[-1][0].size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [sorted(row, key=lambda word: word.left) for row in rows]


def lines_in(flow: Flow) -> Iterator[Line]:
    for item in flow:
        if isinstance(item, Line):
            yield item
        else:
            yield from (line for row in item.rows for cell in row for line in lines_in(cell.flow))


def line_of(row: list[Word]) -> Line:
    is_reversed = 2 * sum(bool(RIGHT_TO_LEFT.search(word.text)) for word in row) > len(row)
    return Line(row[::-1] if is_reversed else row)


def _is_mark(word: Word, before: Word) -> bool:
    return word.raised and bool(NOTE_MARK.fullmatch(word.text)) and before.text.lstrip("0123456789") not in UNITS


def _text(words: list[Word]) -> str:
    gaps = [max(after.left - before.right, before.left - after.right) for before, after in pairwise(words)]
    is_letter_spaced = len(words) > 5 and sum(
        len(word.text) == 1 and word.text.isascii() for word in words
    ) > 0.75 * len(words)
    parts, spaced = [words[0].text], False
    for gap, (before, word) in zip(gaps, pairwise(words), strict=True):
        if is_letter_spaced:
            spaced = gap > median(gaps) + 0.1 * word.size
        else:
            spaced |= word.after_space or gap > 0.12 * word.size
        if word.raised and are_cents(word.text, before.text):
            parts.append(f".{word.text}")
        elif not _is_mark(word, before):
            parts.append(" " * spaced + word.text)
            spaced = False
    return "".join(parts)
