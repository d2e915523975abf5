"""Reading one version of a history, with what is needed to set it beside the others."""

import hashlib
import re
from dataclasses import dataclass

from summarizers.documents.failed_pages import failure_of, length_of
from summarizers.documents.languages import language_of
from summarizers.documents.lines import CELL_SEPARATOR
from summarizers.documents.packs import encode
from summarizers.documents.readers import read_document
from summarizers.io.memo import Memo
from summarizers.types import Document, Heading

EXCERPT_LENGTH = 200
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
    headings: tuple[Heading, ...]
    unread: tuple[int, ...]
    wording: str
    length: int
    failure: str
    excerpt: str


def read_version(data: bytes, name: str, media_type: str) -> ReadVersion:
    """The result is that of `read_document`. Only what no recent version had is worked out."""
    with _memo.in_use():
        key = (read_version, hashlib.sha256(data).digest(), media_type or name)
        return _memo.recall(key, 2 * len(data), _read, data, name, media_type)


def _read(data: bytes, name: str, media_type: str) -> ReadVersion:
    document = read_document(data, name, media_type)
    return _memo.recall((_described, document), 2 * len(document.text), _described, document)


def _described(document: Document) -> ReadVersion:
    text = document.text
    return ReadVersion(
        encode(document),
        sha256=hashlib.sha256(text.encode()).hexdigest(),
        words=len(text.split()),
        sentences=len(document.boundaries),
        english=language_of(text) in ("en", None),
        headings=document.headings,
        unread=document.unread,
        wording="" if document.unread else wording_hash(text),
        length=length_of(text),
        failure=failure_of(text),
        excerpt=" ".join(text[:EXCERPT_LENGTH].split()),
    )


def wording_hash(text: str) -> str:
    """Spacing, bullets, tables' borders and the shapes of quotes and dashes are layout. All else counts."""
    text = BULLET.sub(" ", f"\n{text}").replace(CELL_SEPARATOR, " ")
    for mark, plain in TYPOGRAPHY.items():
        text = text.replace(mark, plain)
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:32]
