"""Most paragraphs of Markdown are one line with plain emphasis and links, and need no parser to give their words."""

import re

from summarizers.documents.blocks import Draft
from summarizers.documents.formats.html import LINE_BREAK, PRIVATE_USE
from summarizers.documents.lines import lines_in

SPECIAL = r"\n\\`*_\[<&~\x01\ufffe\uffff"
WORDS = rf"(?!\s)[^{SPECIAL}\]]++(?<!\s)"
ADDRESS = r"https?://[-A-Za-z0-9_./?=&%+]+"
# Emphasis and links stand apart from the words around them, so that their marks can mean nothing else.
MARKUP = re.compile(
    rf"""\\([!-/:-@\[-`{{-~])|[*_\[](?<![^ (“"].)"""
    rf"""(?:(?<=\*)\*({WORDS})\*\*|(?<=_)({WORDS})_|(?<=\[)({WORDS})\]\({ADDRESS}\))(?![^ .,;:)”"])""",
)
ONLY_TEXT = re.compile(rf"[^{SPECIAL}]*+")
OPENS_A_BLOCK = re.compile(r"[\s#>+-]|\d+[.)](?:\s|$)")


def prose_drafts(source: str) -> list[Draft] | None:
    """Return what parsing would give, or None unless it is such a paragraph."""
    line = source.rstrip("\n")
    if "\n" in line or OPENS_A_BLOCK.match(line):
        return None
    # Text alternates with the four groups of each piece of markup.
    parts = MARKUP.split(line)
    if not ONLY_TEXT.fullmatch(around := "".join(parts[::5])) or not PRIVATE_USE.sub("", around).strip():
        return None  # A line that is all bold may be a heading.
    return list(map(Draft, lines_in(PRIVATE_USE.sub("", "".join(filter(None, parts))), LINE_BREAK)))
