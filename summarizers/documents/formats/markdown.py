"""Markdown, by way of HTML."""

import re
from collections.abc import Sequence
from typing import Any

from lxml.html import HtmlElement
from markdown_it import MarkdownIt
from markdown_it.token import Token

from summarizers.documents.blocks import assemble
from summarizers.documents.formats.html import blocks_of, drop_unread, parse
from summarizers.documents.formats.tags import mask_prose_brackets
from summarizers.errors import BadInput
from summarizers.io.decoding import clean
from summarizers.types import Document

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n", re.S)
TITLE = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?[ \t]*$", re.M)
# Site generators' attribute lists and template tags: {: .note}, {#anchor}, {% if … %}.
GENERATOR_MARKUP = re.compile(r"\{[:#][^{}\n]*\}|\{%[^{}\n]*%\}")
NOTE_MARK = re.compile(r"\[\^([^\s\[\]]{1,60})\]")
NOTE = re.compile(rf"^{NOTE_MARK.pattern}:[ \t]*", re.M)
# Markdown would run on from a bold title, and into an item with a marker that it does not know.
OWN_LINE = re.compile(
    r"(?:\A|(?<=\n\n))\*\*[^*\n]+\*\*(?=\n[A-Z])"
    r"|(?:[:;.]|[;,] (?:and|or))(?=\n *(?:\(?[a-z]\)|\([ivx]+\)|\(\d+\)|\d+\.\d[\d.]*|•) )|(?<=\w)(?=\n *• )"
)
# That pattern is slow, and this finds a line end wherever it would.
MAY_OWN_LINE = re.compile(r"\n(?:(?<=\*\*\n)[A-Z]| *(?:[(•]|[a-z]\)|\d+\.\d))")
DEEPEST = 100
PROSE_BRACKET = "\x01"  # Cleaned text has no control characters.
# Indented text in a policy is a clause, not code.
PARSER = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable(["table", "strikethrough"]).disable("code")


def read_markdown(text: str, name: str) -> Document:
    text, title = prepared(text)
    page = page_of(tokens_of(text, {}), name)
    drop_unread(page)
    return assemble(blocks_of(page), title)


def prepared(text: str) -> tuple[str, str]:
    """Return what the parser should see, and the title."""
    text, title = clean(text), ""
    if front_matter := FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        title = found[1] if (found := TITLE.search(front_matter[1])) else ""
    return _with_notes(mask_prose_brackets(GENERATOR_MARKUP.sub("", text), PROSE_BRACKET)), title


def tokens_of(text: str, environment: dict[str, Any]) -> list[Token]:
    return PARSER.parse(OWN_LINE.sub(r"\g<0>  ", text) if MAY_OWN_LINE.search(text) else text, environment)


def page_of(tokens: Sequence[Token], name: str) -> HtmlElement:
    # The parser drops whatever lies deeper, and says nothing.
    if any(token.level >= DEEPEST - 1 for token in tokens):
        raise BadInput(f"{name} nests its lists or quotes too deeply to be read whole. Save it as plain text.")
    markup = PARSER.renderer.render(tokens, PARSER.options, {})
    return parse(markup.replace(PROSE_BRACKET, "&lt;"), name)


def _with_notes(text: str) -> str:
    """Write its footnotes as a web page does. The parser would take one of a single word for a link, and drop it."""
    if "[^" not in text:
        return text
    numbers = {label: number % 999 + 1 for number, label in enumerate(NOTE.findall(text))}
    text = NOTE.sub(lambda note: f'\n<a id="note-{numbers[note[1]]}"></a> ', text)
    return NOTE_MARK.sub(
        lambda mark: (
            '<sup><a href="#note-{0}">{0}</a></sup>'.format(numbers[mark[1]]) if mark[1] in numbers else mark[0]
        ),
        text,
    )
