"""Markdown, by way of HTML."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from summarizers.documents.blocks import Draft, assemble
from summarizers.documents.formats.html import blocks_of, drop_unread, parse
from summarizers.documents.formats.tags import mask_prose_brackets
from summarizers.errors import BadInput
from summarizers.io.decoding import clean
from summarizers.io.memo import memo_in_use, remembered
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
DEEPEST = 100
PROSE_BRACKET = "\x01"  # Cleaned text has no control characters.
# Indented text in a policy is a clause, not code.
PARSER = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable(["table", "strikethrough"]).disable("code")
# After a blank line, a line that is not indented and is no list item closes every list, quote and table.
PASSAGE_END = re.compile(r"\n\n(?=\S)(?![-+*](?:\s|$)|\d{1,9}[.)](?:\s|$))")
# What follows a # stays, since it can make a link a note's mark.
ADDRESS = re.compile(r"\]\(https?://[\w./:?=&%~+,;@!$-]++(?=[)# ])", re.A)
NO_ADDRESS = "privsum-no-address"
BREAK = re.compile(r"<br ?/?>", re.I)


class Passage(NamedTuple):
    """A passage is a part of a text that reads the same alone. Its `key` is equal where its drafts are."""

    drafts: Sequence[Draft]
    key: str


def read_markdown(text: str, name: str) -> Document:
    text, title = clean(text), ""
    if front_matter := FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        title = found[1] if (found := TITLE.search(front_matter[1])) else ""
    text = _with_notes(mask_prose_brackets(GENERATOR_MARKUP.sub("", text), PROSE_BRACKET))
    if (memo := memo_in_use()) and (passages := _passages(text)):
        # Another link's address gives another passage, and still the same document.
        key = "".join(passage.key for passage in passages)
        drafts = (draft for passage in passages for draft in passage.drafts)
        return memo.recall((assemble, key, title), 3 * len(key), assemble, drafts, title)
    return assemble(_drafts(_tokens(text, {}), name), title)


def _tokens(text: str, environment: dict[str, Any]) -> list[Token]:
    return PARSER.parse(OWN_LINE.sub(r"\g<0>  ", text), environment)


def _drafts(tokens: Sequence[Token], name: str) -> list[Draft]:
    # The parser drops whatever lies deeper, and says nothing.
    if any(token.level >= DEEPEST - 1 for token in tokens):
        raise BadInput(f"{name} nests its lists or quotes too deeply to be read whole. Save it as plain text.")
    markup = PARSER.renderer.render(tokens, PARSER.options, {})
    page = parse(markup.replace(PROSE_BRACKET, "&lt;"), name)
    drop_unread(page)
    return blocks_of(page)


def _passages(text: str) -> list[Passage] | None:
    """Read the text a passage at a time. Return None if any could change how another is read."""
    passages = []
    with suppress(BadInput):  # The whole text gives the message.
        for source in PASSAGE_END.split(text):
            if (passage := _passage(source)) is None:
                return None
            passages.append(passage)
        return passages
    return None


@remembered
def _passage(source: str) -> Passage | None:
    """Some sites give their links new addresses on every visit, and an address says nothing of the text."""
    unlinked, links = ADDRESS.subn(f"]({NO_ADDRESS}", source)
    return (_read_passage(unlinked, links) if links else None) or _read_passage(source, 0)


@remembered
def _read_passage(source: str, blanked: int) -> Passage | None:
    """Return None if it cannot be read alone, or if any of the addresses that were `blanked` was no link's.

    HTML and fenced code can run on past a blank line, and a link's definition holds everywhere.
    """
    environment: dict[str, Any] = {}
    tokens = _tokens(source, environment)
    inline = [child for token in tokens for child in token.children or ()]
    if blanked != sum(str(child.attrs.get("href", "")).startswith(NO_ADDRESS) for child in inline):
        return None
    if environment or any(token.type in ("fence", "html_block") for token in tokens):
        return None
    if any(child.type == "html_inline" and not BREAK.fullmatch(child.content) for child in inline):
        return None
    drafts = _drafts(tokens, "")
    return Passage(drafts, "".join(map(repr, drafts)))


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
