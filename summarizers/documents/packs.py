"""A pack holds many versions of a policy, compressed together, so that what they share is stored once.

Each place in a document is written as its distance from the one before. An edit then changes only a few bytes, where it
would have moved every later offset. Sites store packs, so every later release must read this format.
"""

import lzma
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from summarizers.types import NO_PARENT, Block, Boundary, Cell, Document, Heading

# The window must reach back over a whole version.
FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 2**22, "nice_len": 273}]
GAP = "\n\n"

Rows = list[tuple[Any, ...]]


class Packed(NamedTuple):
    """`places` gives the start and end of each encoded document, once `data` is decompressed."""

    data: bytes
    places: dict[bytes, tuple[int, int]]


def pack(encoded: Sequence[bytes]) -> Packed:
    places, end = {}, 0
    for one in dict.fromkeys(encoded):
        places[one] = end, (end := end + len(one))
    return Packed(lzma.compress(b"".join(places), filters=FILTERS), places)


def unpack(data: bytes, start: int, end: int) -> Document:
    return decode(_opened(data)[start:end])


@lru_cache(1)
def _opened(data: bytes) -> bytes:
    """Whoever reads one version usually wants the next too."""
    return lzma.decompress(data)


class Part(NamedTuple):
    """A part holds the rows that encode a document, or a section of one. `lasts` says where the last of each starts."""

    text: str
    rows: tuple[Rows, Rows, Rows]
    lasts: tuple[int, ...]
    unread: tuple[int, ...]


def part_of(document: Document) -> Part:
    """Its title and segments are left out."""
    headings: Rows = []
    sentences: Rows = []
    blocks: Rows = []
    at = 0
    for start, end, level in document.headings:
        headings.append((start - at, end - start, level))
        at = start
    at = 0
    for number, (start, end, lead_in) in enumerate(document.boundaries):
        sentences.append((start - at, end - start, _steps_back(number, lead_in)))
        at = start
    at = 0
    for number, (kind, start, end, level, marker, parent, cells, ocr) in enumerate(document.blocks):
        inner = [(cell.start - start, cell.end - start, cell.header) for cell in cells] if cells else ()
        blocks.append((kind, start - at, end - start, level, marker, _steps_back(number, parent), inner, ocr))
        at = start
    lasts = tuple(one[-1].start if one else 0 for one in (document.headings, document.boundaries, document.blocks))
    return Part(document.text, (headings, sentences, blocks), lasts, document.unread)


def encode(parts: Sequence[Part]) -> bytes:
    """Encode the document that has these parts, with a `GAP` between their texts."""
    headings: Rows = []
    sentences: Rows = []
    blocks: Rows = []
    # How far the last row of each kind starts before the part that comes next.
    to_heading = to_sentence = to_block = 0
    for text, (own_headings, own_sentences, own_blocks), (heading, sentence, block), _ in parts:
        if own_headings:
            gap, length, level = own_headings[0]
            headings += (gap + to_heading, length, level), *own_headings[1:]
            to_heading = -heading
        if own_sentences:
            gap, length, back = own_sentences[0]
            sentences += (gap + to_sentence, length, back), *own_sentences[1:]
            to_sentence = -sentence
        if own_blocks:
            first = own_blocks[0]
            blocks += (first[0], first[1] + to_block, *first[2:]), *own_blocks[1:]
            to_block = -block
        length = len(text) + len(GAP)
        to_heading, to_sentence, to_block = to_heading + length, to_sentence + length, to_block + length
    unread = [page for part in parts for page in part.unread]
    return orjson.dumps([GAP.join([part.text for part in parts]), headings, sentences, blocks, unread])


def decode(encoded: bytes) -> Document:
    text, stored_headings, stored_sentences, stored_blocks, unread = orjson.loads(encoded)
    headings, sentences, blocks, at = [], [], [], 0
    for gap, length, level in stored_headings:
        headings.append(Heading(at := at + gap, at + length, level))
    at = 0
    for number, (gap, length, back) in enumerate(stored_sentences):
        sentences.append(Boundary(at := at + gap, at + length, _number_at(number, back)))
    at = 0
    for number, (kind, gap, length, level, marker, back, inner, ocr) in enumerate(stored_blocks):
        at += gap
        cells = tuple(Cell(at + start, at + end, header) for start, end, header in inner) if inner else ()
        blocks.append(Block(kind, at, at + length, level, marker, _number_at(number, back), cells, ocr))
    return Document(text, tuple(headings), tuple(sentences), blocks=tuple(blocks), unread=tuple(unread))


def _steps_back(number: int, other: int) -> int | None:
    return None if other == NO_PARENT else number - other


def _number_at(number: int, steps_back: int | None) -> int:
    return NO_PARENT if steps_back is None else number - steps_back
