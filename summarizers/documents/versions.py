"""Reading one version of a history, with what is needed to set it beside the others."""

import hashlib
import re
from dataclasses import dataclass

from summarizers.documents.failed_pages import failure_of, length_of
from summarizers.documents.lines import CELL_SEPARATOR
from summarizers.documents.readers import read_document
from summarizers.types import Document

EXCERPT_LENGTH = 200
# A tick is left alone, since it says more than a bullet does.
BULLET = re.compile(r"\n *(?:[•◦▪▫■●‣⁃∙·➢➤►]|[-*+–—] )")
TYPOGRAPHY = {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "‑": "-", "…": "..."}


@dataclass(frozen=True)
class ReadVersion:
    """`wording` is equal for two versions that differ only in layout, and is empty if pages could not be read.

    `failure` is that of `failed_pages`, and `length` is counted as it does.
    """

    document: Document
    sha256: str
    wording: str
    length: int
    failure: str
    excerpt: str


def read_version(data: bytes, name: str, media_type: str) -> ReadVersion:
    document = read_document(data, name, media_type)
    text = document.text
    return ReadVersion(
        document,
        sha256=hashlib.sha256(text.encode()).hexdigest(),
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
