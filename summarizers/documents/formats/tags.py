"""Telling the HTML in Markdown from prose that names a tag, or a blank such as <Company Name>."""

import re
from collections import defaultdict

from summarizers.documents.formats.elements import BLOCK_TAGS, NOT_TEXT, STRUCK_OUT

BRACKET = re.compile(
    r"""
    (?=[\\`<\]]) (?:
    (?P<settled>                                    # Markdown reads these rightly by itself:
        \\.                                         # an escape,
      | `[^`\n]+`                                   # code,
      | <!--(?:(?!<!--).)*?-->                      # a comment,
      | <(?:https?:|mailto:|[\w.+-]+@)[^\s<>]+>     # an address,
      | \]\(<                                       # a link's target.
    )
    | <(?P<closing>/)?(?P<name>[a-z][\w:-]*+)(?P<rest>/|\s(?:[^<>"]|"[^"]*+")*+)?>
    | <
    )
    """,
    re.I | re.S | re.X,
)
IN_DOUBT = re.compile(r"<(?<![^\\]\\<)(?!br>)")
BREAKS = {"br", "hr", "wbr"}
HIDING = {*NOT_TEXT, *STRUCK_OUT}
LAYOUT = {*BLOCK_TAGS, "thead", "tbody", "tfoot", "col", "colgroup"} - {"address"}


def mask_prose_brackets(text: str, mask: str) -> str:
    """Put `mask` in place of each `<` that opens no markup."""
    if not IN_DOUBT.search(text):
        return text
    markup: set[int] = set()
    opened: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in (tags := list(BRACKET.finditer(text))):
        name = (tag["name"] or "").lower()
        if tag["settled"] or (name and _is_markup_alone(tag, name)):
            markup.add(tag.start())
        if name and not tag["closing"]:
            opened[name].append(tag)
        elif opened[name]:
            opening = opened[name].pop()
            # "Between <script> and </script>" is a pair, and still prose.
            if name not in NOT_TEXT or opening["rest"] or not _stands_as_a_word(opening):
                markup |= {opening.start(), tag.start()}
    if all(tag.start() in markup for tag in tags):
        return text
    return BRACKET.sub(lambda tag: tag[0] if tag.start() in markup else tag[0].replace("<", mask), text)


def _is_markup_alone(tag: re.Match[str], name: str) -> bool:
    """Whether it is markup even if no other tag pairs with it."""
    if name in HIDING:
        return False
    if name in BREAKS or re.search("=|/$", tag["rest"] or ""):
        return True
    return bool(tag["closing"] or (name in LAYOUT and not tag["rest"])) and not _stands_as_a_word(tag)


def _stands_as_a_word(tag: re.Match[str]) -> bool:
    before = tag.string[max(0, tag.start() - 200) : tag.start()].rpartition("\n")[2].lstrip()
    return before.endswith(tuple(" (\"'“‘")) and not before.startswith("<")
