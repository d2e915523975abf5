"""Reading Markdown a passage at a time, so that the next version parses only the passages that changed."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from markdown_it.token import Token

from summarizers.documents.blocks import Draft, opens_section
from summarizers.documents.formats.breaks import mark_breaks
from summarizers.documents.formats.html import blocks_of, drop_unread
from summarizers.documents.formats.markdown import page_of, tokens_of
from summarizers.documents.formats.numbering import whole_number
from summarizers.documents.formats.prose import prose_drafts
from summarizers.documents.formats.unseen import meaning_of_file
from summarizers.errors import BadInput
from summarizers.io.memo import remembered

# After a blank line, a line that is not indented and is no list item closes every list, quote and table.
PASSAGE_END = re.compile(r"\n\n(?=\S)(?![-+*](?:\s|$)|\d{1,9}[.)](?:\s|$))")
# What follows a # stays, since it can make a link a note's mark.
ADDRESS = re.compile(r"\]\((?:https?:/)?/[\w./:?=&%~+,;@!$-]++(?=[)# ])", re.A)
PICTURE = re.compile(r"(!\[[^\[\]\\]*\]\()((?:https?:/)?/(?:[\w./:?=&~+,@!$-]|%[\dA-Fa-f]{2})++)(?=[) ])", re.A)
BLANK = "privsum-blank"
NO_ADDRESS, NO_PICTURE = f"{BLANK}-address", f"{BLANK}-picture"
# A link that opens with such a word is no note's mark, and no tick or cross.
LONG_WORD = re.compile(r"[^\W\d_]{5}")
BREAK = re.compile(r"<br ?/?>", re.I)
# Crawled Markdown is strewn with tracking pixels. They hold no text, and nothing elsewhere can refer to them.
ATTRIBUTES = r"""(?: +(?:alt|aria-hidden|border|frameborder|height|scrolling|src|style|title|width)="[^"<>]*")* *"""
PIXEL = re.compile(rf"<img{ATTRIBUTES}/?>|<iframe{ATTRIBUTES}></iframe>|<!--[^<>-]+-->")
EMPHASIS = re.compile(r"""<(b|em|i|strong|u)(?: style="font-style: ?italic;?")?>|</(b|em|i|strong|u)>""")

ITEM = re.compile(r" *(?:[-+*]|[0-9]{1,9}[.)]) +(?=\S)")
ITEM_LINE = re.compile(rf"\n({ITEM.pattern})([^\n]{{1,20}})")
# A long passage is cut after each long list item, and before one in so many others. Their words choose those, so that
# an edit moves no other cut.
LONG, LONG_ITEM, ITEMS_AT_ONCE = 3000, 800, 10
MOST_FAILED_CUTS, LAST_NUMBER = 4, 9999
DRAFT_SIZE = 100
STAND_IN = "privsum-item"
LISTS = ("bullet_list", "ordered_list")
WRAPPING = ("text", "strong_open", "em_open", "link_open")
BEFORE_TEXT = ("list_item_open", "blockquote_open", "paragraph_close")


class Item(NamedTuple):
    """An item is open where a list is cut. Its `opening` is its indent, marker and spaces. A bullet's `number` is 0."""

    opening: str
    number: int


class Passage(NamedTuple):
    """A passage's `key` is equal where its drafts are, and its `size` is theirs, for a memo.

    If it was cut from a list, the next passage starts with the last of its `items`, which lies within the others.
    """

    drafts: Sequence[Draft]
    key: bytes
    size: int
    opens_section: bool
    items: tuple[Item, ...] = ()


def passages_of(text: str) -> list[Passage] | None:
    """The text is `prepared`. Return None if any passage could change how another is read."""
    passages = []
    with suppress(BadInput):  # The whole text gives the message.
        for source in PASSAGE_END.split(text):
            if (found := _passages(source)) is None:
                return None
            passages += found
        return passages
    return None


@remembered
def _passages(source: str) -> list[Passage] | None:
    if len(source) > LONG and (pieces := _pieces(source)):
        return pieces
    return [whole] if (whole := _unlinked(source, (), "")) else None


def _pieces(source: str) -> list[Passage] | None:
    """Cut the passage before some of its list items. The parser itself confirms each cut, from both sides."""
    pieces: list[Passage] = []
    start = failures = last_item = 0
    for line in ITEM_LINE.finditer(source):
        length, last_item = line.start() - last_item, line.start()
        if length < LONG_ITEM and zlib.crc32(line[2].encode(errors="replace")) % ITEMS_AT_ONCE:
            continue
        if piece := _piece(source[start : line.start(1)], pieces[-1].items if pieces else (), line[1]):
            pieces.append(piece)
            start, failures = line.start(1), 0
        elif (failures := failures + 1) > MOST_FAILED_CUTS:
            return None
    last = _piece(source[start:], pieces[-1].items, "") if pieces else None
    return [*pieces, last] if last else None


@remembered
def _piece(source: str, items: tuple[Item, ...], following: str) -> Passage | None:
    return _unlinked(source, items, following)


def _unlinked(source: str, items: tuple[Item, ...], following: str) -> Passage | None:
    """Some sites give their links new addresses on every visit, and an address says nothing of the text."""
    if not (items or following) and (drafts := prose_drafts(source)) is not None:
        return _passage(drafts)
    unlinked = ADDRESS.sub(f"]({NO_ADDRESS}", PICTURE.sub(_unpictured, source))
    links = unlinked.count(BLANK) - source.count(BLANK)
    return (_read(unlinked, links, items, following) if links else None) or _read(source, 0, items, following)


def _unpictured(picture: re.Match[str]) -> str:
    return picture[0] if meaning_of_file(picture[2]) else picture[1] + NO_PICTURE


@remembered
def _read(source: str, blanked: int, items: tuple[Item, ...], following: str) -> Passage | None:
    """Return None if it cannot be read alone, or if any of the addresses that were `blanked` was no link's.

    Where it was cut from a list, stand-ins take the places of the `items` around it and of the `following` one.
    """
    outer = "".join(f"{item.opening}{STAND_IN}\n\n" for item in items[:-1])
    text, environment = f"{outer}{source}{following}{STAND_IN * bool(following)}", dict[str, Any]()
    tokens = tokens_of(text, environment)
    inline = [child for token in tokens for child in token.children or ()]
    if blanked != sum(_is_blanked(child) for child in inline if child.attrs):
        return None
    if environment or not all(map(_stays_in_place, tokens)):  # A link's definition holds everywhere.
        return None
    is_bare = not any(starmap(_may_hide_or_say, pairwise([*tokens, *inline, Token("end", "", 0)])))
    if (items or following) and not (_continue(tokens, items) and (is_bare or not _depends_on_spacing(tokens))):
        return None
    page = page_of(tokens, "")
    if is_bare:
        mark_breaks(page, {})
    else:
        drop_unread(page)
    drafts = blocks_of(page)[len(items[:-1]) :]
    if not following:
        return _passage(drafts)
    still_open = _open_at_the_end(tokens, text.split("\n"))
    # A picture of a cross puts "No" before its item's first words, which may be the stand-in's.
    is_sound = still_open and drafts and drafts[-1].text == STAND_IN
    return _passage(drafts[:-1], still_open) if is_sound else None


def _passage(drafts: Sequence[Draft], items: tuple[Item, ...] = ()) -> Passage:
    written = repr([tuple(vars(draft).values()) for draft in drafts]).encode()
    key, size = hashlib.sha256(written).digest(), len(written) + DRAFT_SIZE * len(drafts)
    return Passage(drafts, key, size, bool(drafts) and opens_section(drafts[0]), items)


def _is_blanked(token: Token) -> bool:
    return str(token.attrs.get("href")).startswith(NO_ADDRESS) or token.attrs.get("src") == NO_PICTURE


def _stays_in_place(token: Token) -> bool:
    """Fenced code and most HTML can run on past a blank line, or bear on what lies beyond it."""
    if token.type in ("fence", "html_block"):
        return token.type != "fence" and not PIXEL.sub("", token.content).strip()
    markup = "".join([child.content if child.type == "html_inline" else " " for child in token.children or ()])
    opened = []
    for tag in re.findall(r"<[^<>]*>?", BREAK.sub("", PIXEL.sub("", markup))) if "<" in markup else ():
        if not (emphasis := EMPHASIS.fullmatch(tag)):
            return False
        if emphasis[1]:
            opened.append(emphasis[1])
        elif not opened or opened.pop() != emphasis[2]:
            return False
    return not opened


def _may_hide_or_say(token: Token, following: Token) -> bool:
    """Only these give `drop_unread` more to do than to mark breaks."""
    if token.type == "link_open":
        is_worded = following.type == "text" and LONG_WORD.search(following.content)
        return not is_worded and ("title" in token.attrs or "#" in str(token.attrs["href"]))
    if token.type == "html_inline":
        return not BREAK.fullmatch(token.content)
    return token.type in ("image", "s_open", "html_block")


def _continue(tokens: Sequence[Token], items: Sequence[Item]) -> bool:
    """Give the lists their numbers. Say whether the text opens with these items, each within the one before."""
    openings = (at for at, token in enumerate(tokens) if token.type == "list_item_open")
    for depth, item in enumerate(items):
        at = next(openings, 0)
        if not at or (_line_of(tokens[at]), tokens[at].level) != (2 * depth, 2 * depth + 1):
            return False
        if tokens[at - 1].type == "ordered_list_open":
            tokens[at - 1].attrs["start"] = item.number
    return True


def _depends_on_spacing(tokens: Sequence[Token]) -> bool:
    """A blank line anywhere in a list wraps all its items' text. If an item's first words come after another block,
    that can change what a picture says of them.
    """
    has_words = False
    for before, token in pairwise(tokens):
        if token.type == "paragraph_open" and token.level and before.type not in BEFORE_TEXT and not has_words:
            return True
        shown = (child for child in token.children or () if child.content or child.type not in WRAPPING)
        opens_with_words = (first := next(shown, None)) and first.type == "text" and LONG_WORD.search(first.content)
        has_words = token.type != "list_item_open" and (has_words or bool(opens_with_words))
    return False


def _open_at_the_end(tokens: Sequence[Token], lines: Sequence[str]) -> tuple[Item, ...]:
    """Return the item that starts on the last line, after those around it. Return none if they cannot be rebuilt."""
    numbers: list[int] = []
    starts: list[int] = []
    for token in tokens:
        kind, _, side = token.type.rpartition("_")
        if kind in LISTS and side == "open":
            numbers.append(whole_number(str(token.attrs.get("start", 1)), 1) - 1)
        elif kind in LISTS:
            numbers.pop()
        elif kind == "list_item" and side == "close":
            starts.pop()
        elif kind == "list_item":
            numbers[-1] = numbers[-1] + 1 if token.info else 0
            starts.append(_line_of(token))
            if starts[-1] == len(lines) - 1:
                openings = [one for at in dict.fromkeys(starts) for one in _openings(lines[at], starts.count(at))]
                is_plain = len(openings) == len(starts) == (token.level + 1) / 2 and max(numbers) <= LAST_NUMBER
                return tuple(map(Item, openings, numbers)) if is_plain else ()
    return ()


def _openings(line: str, count: int) -> Iterator[str]:
    """One line can open several items, each within the one before."""
    at = 0
    for _ in range(count):
        if found := ITEM.match(line, at):
            yield " " * at + found[0]
            at = found.end()


def _line_of(token: Token) -> int:
    assert token.map
    return token.map[0]
