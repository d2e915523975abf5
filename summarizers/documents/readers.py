"""Every kind of document comes in this way."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

from summarizers.documents.blocks import Draft, assemble
from summarizers.documents.formats.html import blocks_of, drop_unread, parse, read_html, read_page
from summarizers.documents.formats.markdown import read_markdown
from summarizers.documents.formats.mhtml import STARTS_AS_MHTML, page_in
from summarizers.documents.formats.odt import odt_drafts
from summarizers.documents.formats.office import Package, rejoined
from summarizers.documents.formats.pdf import read_pdf
from summarizers.documents.formats.picture import PICTURE, is_screenshot, read_screenshot
from summarizers.documents.formats.plain import read_plain
from summarizers.documents.formats.rtf import STARTS_AS_RTF, rtf_drafts
from summarizers.documents.formats.word import word_drafts
from summarizers.documents.sentences import split
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.damage import if_damaged
from summarizers.io.decoding import decode
from summarizers.io.sources import SourceFile
from summarizers.types import Document

MEDIA_TYPES = {
    ".txt": "text/plain",
    ".text": "text/plain",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "text/html",
    ".mhtml": "multipart/related",
    ".mht": "multipart/related",
    ".pdf": "application/pdf",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".rtf": "application/rtf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}
FORMATS = "text, Markdown, HTML, MHTML, PDF, DOCX, ODT, RTF or a screenshot"
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as DOCX, without a password",
    b"\x1f\x8b": "compressed with gzip. Unpack it, or make a zip",
}
ZIP = b"PK\x03\x04"
TAR = (b"ustar\x0000", b"ustar  \x00")
STARTS_AS_HTML = re.compile(rb"\W{0,8}\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(?:!doctype\s+html|html[\s>])", re.I | re.S)
MARKDOWN_HEADING = re.compile(r"^#{1,6} +[^\sa-z].*\n\r?\n", re.M)
TITLE_LENGTH = 120

Read = TypeVar("Read")


def read_document(data: bytes, name: str, media_type: str = "", encoding: str | None = None) -> Document:
    """Return a file's text, blocks and sentences. What it holds counts for more than what it is called."""
    return with_sentences(read_unsplit(data, name, media_type, encoding, read_markdown), name)


def read_unsplit(
    data: bytes, name: str, media_type: str, encoding: str | None, markdown: Callable[[str, str], Read]
) -> Document | Read:
    """If the file is Markdown, return what `markdown` makes of its text and name."""
    limits.check_size(name, len(data))
    if not data.strip():
        raise BadInput(f"{name} is empty. Choose a file with the policy's text in it.")
    media_type = media_type or MEDIA_TYPES.get(PurePosixPath(name).suffix.lower(), "")
    with if_damaged(f"{name} is damaged. Download or save it again, or paste its text."):
        return _read(data, name, media_type, encoding, markdown)


def with_sentences(document: Document, name: str) -> Document:
    document = split(document)
    if not document.boundaries:
        raise BadInput(f"{name} has no sentences in it. Check that it holds the policy's text.")
    return replace(document, title=_title(document))


def is_document(file: SourceFile) -> bool:
    """Whether a file that stands among others is one to read."""
    return file.path.suffix.lower() in MEDIA_TYPES or is_screenshot(file)


def _read(
    data: bytes, name: str, media_type: str, encoding: str | None, markdown: Callable[[str, str], Read]
) -> Document | Read:
    for signature, description in OTHER_FORMATS.items():
        if data.startswith(signature):
            raise BadInput(f"{name} is {description}.")
    if data[257:265] in TAR:
        raise BadInput(f"{name} is a tar archive. Unpack it, or make a zip.")
    if data[:1024].lstrip().startswith(b"%PDF-"):
        return read_pdf(data, name)
    if PICTURE.match(data):
        return read_screenshot(data, name)
    if data.startswith(ZIP) or STARTS_AS_RTF.match(data):
        return _read_office(data, name)
    if STARTS_AS_MHTML.match(data[:4096]):
        return read_page(page_in(data, name), name)
    if media_type in ("text/html", "application/xhtml+xml") or STARTS_AS_HTML.match(data[:2048]):
        return read_html(data, name, encoding)
    if media_type == MEDIA_TYPES[".mhtml"]:
        return read_page(page_in(data, name), name)
    if media_type == MEDIA_TYPES[".pdf"]:
        return read_pdf(data, name)
    if media_type in (MEDIA_TYPES[".docx"], MEDIA_TYPES[".odt"]):
        return _read_office(data, name)
    text = decode(data, name, encoding)
    # Pasted text and standard input have no name to go by.
    is_markdown = media_type == "text/markdown" or (not media_type and MARKDOWN_HEADING.search(text))
    return markdown(text, name) if is_markdown else read_plain(text)


def _read_office(data: bytes, name: str) -> Document:
    drafts, title, unread = _office_drafts(data, name)
    return assemble(rejoined(drafts), title, unread)


def _office_drafts(data: bytes, name: str, depth: int = 0) -> tuple[list[Draft], str, list[int]]:
    """Return the drafts, the title and the pages that could not be read."""
    if STARTS_AS_RTF.match(data):
        return rtf_drafts(data, name)
    with if_damaged(f"{name} is damaged or is not a Word document. Open it and save it again as DOCX."):
        package = Package(data, name)
    if "content.xml" in package.parts:
        return *odt_drafts(package, name), sorted(package.unread)
    return *word_drafts(package, name, partial(_embedded, name, depth + 1)), sorted(package.unread)


def _embedded(name: str, depth: int, data: bytes) -> list[Draft]:
    """A Word file may hold part of its text as a file of another kind."""
    if depth > limits.ARCHIVE_DEPTH or data.startswith(tuple(OTHER_FORMATS)):
        raise BadInput(f"{name} has another file embedded in its text. Open it in Word and save it again.")
    if data.startswith(ZIP) or STARTS_AS_RTF.match(data):
        drafts, _, unread = _office_drafts(data, name, depth)
        if unread:
            raise BadInput(f"{name} has a file embedded with a scan that cannot be read. Use a clearer copy.")
        return drafts
    if STARTS_AS_MHTML.match(data[:4096]):
        page = page_in(data, name)
    elif re.search(r"</\w+>|<(?:p|br)\b", text := decode(data, name), re.I):
        page = parse(text, name)
    else:
        return [Draft(line) for line in text.splitlines()]
    drop_unread(page)
    return blocks_of(page)


def _title(document: Document) -> str:
    """Return the title that the file gives itself, or else a heading among its first sentences."""
    opening = document.boundaries[:3]
    heading_ends = {heading.end for heading in document.headings[:3]}
    headings = (document.text[start:end] for start, end, _ in opening if end in heading_ends)
    return (document.title or next(headings, ""))[:TITLE_LENGTH]
