"""A pack holds many versions of a policy, compressed together, so that what they share is stored once.

Each place in a document is written as its distance from the one before. An edit then changes only a few bytes, where it
would have moved every later offset. Sites store packs, so every later release must read this format.
"""

import lzma
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from summarizers.types import NO_PARENT, Block, Boundary, Cell, Document, Heading

# The window must reach back over a whole version.
FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 2**22, "nice_len": 273}]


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
    return decode(lzma.LZMADecompressor().decompress(data, max_length=end)[start:])


def encode(document: Document) -> bytes:
    """Its title and segments are left out."""
    headings, sentences, blocks, at = [], [], [], 0
    for start, end, level in document.headings:
        headings.append((start - at, end - start, level))
        at = start
    at = 0
    for number, (start, end, lead_in) in enumerate(document.boundaries):
        sentences.append((start - at, end - start, _steps_back(number, lead_in)))
        at = start
    at = 0
    for number, (kind, start, end, level, marker, parent, cells, ocr) in enumerate(document.blocks):
        inner = [(cell.start - start, cell.end - start, cell.header) for cell in cells]
        blocks.append((kind, start - at, end - start, level, marker, _steps_back(number, parent), inner, ocr))
        at = start
    return orjson.dumps([document.text, headings, sentences, blocks, document.unread])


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
        cells = tuple(Cell(at + start, at + end, header) for start, end, header in inner)
        blocks.append(Block(kind, at, at + length, level, marker, _number_at(number, back), cells, ocr))
    return Document(text, tuple(headings), tuple(sentences), blocks=tuple(blocks), unread=tuple(unread))


def _steps_back(number: int, other: int) -> int | None:
    return None if other == NO_PARENT else number - other


def _number_at(number: int, steps_back: int | None) -> int:
    return NO_PARENT if steps_back is None else number - steps_back
