"""The documents that a name on the command line stands for."""

import sys
from collections.abc import Iterator
from pathlib import Path

from summarizers.errors import BadInput
from summarizers.text import limits
from summarizers.text.documents import MEDIA_TYPES, read_document
from summarizers.text.fetching import fetch
from summarizers.text.sources import SourceFile, open_source
from summarizers.types import Document

STANDARD_INPUT = "-"


def documents_at(name: str) -> Iterator[tuple[str, Document | BadInput]]:
    """Each document's name, with the document or with the reason why it cannot be read."""
    try:
        if name == STANDARD_INPUT:
            yield name, read_document(sys.stdin.buffer.read(limits.DOCUMENT_BYTES + 1), "Standard input")
        elif name.startswith(("http://", "https://")):
            fetched = fetch(name)
            yield name, read_document(fetched.data, name, fetched.media_type, fetched.encoding)
        else:
            with open_source(Path(name)) as files:
                readable = [file for file in files if len(files) == 1 or file.path.suffix.lower() in MEDIA_TYPES]
                if not readable:
                    raise BadInput(f"{name} holds no text, Markdown, HTML, PDF or DOCX file.")
                yield from ((file.name, _read(file)) for file in readable)
    except BadInput as problem:
        yield name, problem


def _read(file: SourceFile) -> Document | BadInput:
    try:
        return read_document(file.read(), file.name)
    except BadInput as problem:
        return problem
