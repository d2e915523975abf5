"""Reading one version of a history, with what is needed to set it beside the others."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from summarizers.documents.blocks import assemble
from summarizers.documents.failed_pages import ERROR_PAGE, failure_of, has_an_errors_title, length_of
from summarizers.documents.formats.markdown import prepared, read_markdown
from summarizers.documents.formats.passages import Passage, passages_of
from summarizers.documents.languages import language_of
from summarizers.documents.lines import CELL_SEPARATOR
from summarizers.documents.packs import GAP, Part, encode, part_of
from summarizers.documents.readers import read_unsplit, with_sentences
from summarizers.documents.sentences import spare_stops, split
from summarizers.io.memo import Memo
from summarizers.types import Document, Heading

EXCERPT_LENGTH = 200
# In characters. It must hold all that is worked out from one version, and some of what came before.
LEAST_MEMO, MEMO_A_BYTE, MOST_MEMO = 6_000_000, 50, 36_000_000
# A tick is left alone, since it says more than a bullet does.
BULLET = re.compile(r"\n *(?:[•◦▪▫■●‣⁃∙·➢➤►]|[-*+–—] )")
TYPOGRAPHY = {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "‑": "-", "…": "..."}


_memo = Memo()


@dataclass(frozen=True)
class ReadVersion:
    """`encoded` is the document, as `packs` has it. `failure` and `length` are those of `failed_pages`.

    `wording` is equal for two versions that differ only in layout, and is empty if pages could not be read.
    """

    encoded: bytes
    sha256: str
    words: int
    sentences: int
    english: bool
    headings: tuple[tuple[int, int, int], ...]
    unread: tuple[int, ...]
    wording: str
    length: int
    failure: str
    excerpt: str


class Section(NamedTuple):
    """A section is a whole document, or a run of blocks that lean on none before them. Its `wording` is not hashed."""

    part: Part
    headings: tuple[Heading, ...]
    sentences: int
    words: int
    spare_stops: int
    wording: bytes


def read_version(data: bytes, name: str, media_type: str) -> ReadVersion:
    """The result is that of `read_document`. Only what no recent version had is worked out."""
    _memo.characters = min(max(LEAST_MEMO, MEMO_A_BYTE * len(data)), MOST_MEMO)
    with _memo.in_use():
        key = (read_version, hashlib.sha256(data).digest(), media_type or name)
        return _memo.recall(key, len(data), _read, data, name, media_type)


def _read(data: bytes, name: str, media_type: str) -> ReadVersion:
    read = read_unsplit(data, name, media_type, None, _read_markdown)
    return _described([_section_of(with_sentences(read, name))]) if isinstance(read, Document) else read


def _read_markdown(text: str, name: str) -> ReadVersion | Document:
    if passages := passages_of(prepared(text)[0]):
        # Another link's address gives another passage, and still the same document.
        key = hashlib.sha256(b"".join([passage.key for passage in passages])).digest()
        if version := _memo.recall((_by_sections, key), len(text), _by_sections, passages):
            return version
    return read_markdown(text, name)


def _by_sections(passages: Sequence[Passage]) -> ReadVersion | None:
    """Return None if it has no sentences."""
    starts = [at for at, passage in enumerate(passages) if passage.opens_section or not at]
    runs = [passages[start:end] for start, end in pairwise([*starts, len(passages)])]
    sections = _sections(runs, has_stops=True)
    if sum(section.spare_stops for section in sections) <= 0:
        sections = _sections(runs, has_stops=False)
    return _described(sections) if any(section.sentences for section in sections) else None


def _sections(runs: Sequence[Sequence[Passage]], *, has_stops: bool) -> list[Section]:
    sections = []
    for run in runs:
        key, size = (run[0].key, run[0].size) if len(run) == 1 else _joined(run)
        if (section := _memo.recall((key, has_stops), 4 * size, _laid_out, run, has_stops)).part.text:
            sections.append(section)
    return sections


def _joined(run: Sequence[Passage]) -> tuple[bytes, int]:
    return b"".join([passage.key for passage in run]), sum([passage.size for passage in run])


def _laid_out(run: Sequence[Passage], has_stops: bool) -> Section:
    return _section_of(split(assemble(draft for passage in run for draft in passage.drafts), has_stops))


def _section_of(document: Document) -> Section:
    text, sentences = document.text, len(document.boundaries)
    return Section(
        part_of(document), document.headings, sentences, len(text.split()), spare_stops(text), _wording(text)
    )


def _described(sections: Sequence[Section]) -> ReadVersion:
    parts, headings, at = [section.part for section in sections], [], 0
    for section in sections:
        for start, end, level in section.headings:
            headings.append((at + start, at + end, level))
        at += len(section.part.text) + len(GAP)
    text, unread = GAP.join([part.text for part in parts]), parts[0].unread
    wording = b" ".join([section.wording for section in sections if section.wording])
    return ReadVersion(
        encode(parts),
        sha256=hashlib.sha256(text.encode()).hexdigest(),
        words=sum([section.words for section in sections]),
        sentences=sum([section.sentences for section in sections]),
        english=language_of(text) in ("en", None),
        headings=tuple(headings),
        unread=unread,
        wording="" if unread else _hashed(wording),
        length=length_of(text),
        failure=failure_of(text) or ERROR_PAGE * has_an_errors_title(text),
        excerpt=" ".join(text[:EXCERPT_LENGTH].split()),
    )


def wording_hash(text: str) -> str:
    return _hashed(_wording(text))


def _hashed(wording: bytes) -> str:
    return hashlib.sha256(wording).hexdigest()[:32]


def _wording(text: str) -> bytes:
    """Spacing, bullets, tables' borders and the shapes of quotes and dashes are layout. All else counts."""
    text = BULLET.sub(" ", f"\n{text}").replace(CELL_SEPARATOR, " ")
    for mark, plain in TYPOGRAPHY.items():
        text = text.replace(mark, plain)
    return " ".join(text.split()).encode()
