"""HTML is read by walking the blocks of the page, collapsed ones included."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from summarizers.documents.blocks import Draft, as_notes, assemble, table
from summarizers.documents.formats.boilerplate import policy_element
from summarizers.documents.formats.breaks import KEEPS_LINES, mark_breaks
from summarizers.documents.formats.elements import BLOCK_TAGS, HEADING_LEVELS, NOTE, words_of
from summarizers.documents.formats.footnotes import place_notes
from summarizers.documents.formats.grids import Merged, unmerged
from summarizers.documents.formats.numbering import DEEPEST, numeral, whole_number
from summarizers.documents.formats.styles import Style, styles_of
from summarizers.documents.formats.unseen import drop_unseen
from summarizers.documents.formats.wrapping import unwrap
from summarizers.documents.lines import MARKER, could_be_heading, lines_in
from summarizers.errors import BadInput
from summarizers.io.decoding import decode
from summarizers.types import Document

# The parser would let these through, and then refuse any text that we move and that has one.
CONTROL = re.compile(
    r"[\0-\x08\x0e-\x1f\ufffe\uffff&](?:(?<!&)|(?<=&)#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)"
    r"|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?)",
    re.I,
)
# An icon font's pictures. The few that Word gives its bullets stay.
PRIVATE_USE = re.compile("[\ue000-\uf8ff](?<![\uf0a7\uf0b7\uf0d8])")
LINE_BREAK = "\0"
# lxml.html chooses each element's class in Python, for the sake of forms.
ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)
TAGS_BY_ROLE = {"table": "table", "grid": "table", "row": "tr", "columnheader": "th", "rowheader": "th", "cell": "td"}
TAGS_BY_ROLE |= {"gridcell": "td", "listitem": "li", "list": "ul"}
SERIES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
SERIES |= {"lower-roman": "i", "upper-roman": "I"}
BOLD = ("b", "strong", "button", "dt")
FRAME_WORDS, SHORTEST_POLICY = 30, 600
FRAME_NAMES = "(//iframe | //frame | //object | //embed)/@*[name() = 'src' or name() = 'data' or name() = 'title']"
POLICY_FRAME = re.compile(r"privacy|polic[yi]|terms|legal|\.pdf\b", re.I)


def read_html(data: bytes, name: str, encoding: str | None = None) -> Document:
    return read_page(parse(decode(data, name, encoding), name), name)


def read_page(page: HtmlElement, name: str) -> Document:
    title = page.findtext("head/title") or ""
    has_scripts = page.find(".//script") is not None
    for frame in page.xpath("//iframe[@srcdoc]"):
        open_frame(frame, parse(frame.get("srcdoc"), name))
    has_framed_policy = page.find(".//dialog/html") is None and any(map(POLICY_FRAME.search, page.xpath(FRAME_NAMES)))
    # The head stays: where a page omits </head>, the parser leaves sections of the body in it.
    drop_unread(page)
    document = assemble(blocks_of(policy_element(page)), title)
    if has_framed_policy and len(document.text) < SHORTEST_POLICY:
        raise BadInput(
            f"{name} shows its policy in a frame, which is not part of it. "
            "Give the frame's own address, or open the page in a browser and paste the text."
        )
    if has_scripts and len(document.text) < 200 and not re.search(r"\w[.。]\s*$", document.text, re.M):
        raise BadInput(
            f"{name} has no policy text: the page is only a script that builds it in a browser. "
            "Open it there, then paste the text or print it to PDF."
        )
    return document


def parse(markup: str, name: str) -> HtmlElement:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    parser.set_element_class_lookup(ONE_CLASS)
    # Browsers read on after a stray closing tag, where libxml2 would stop.
    markup = re.sub(r"</(?i:body|html)\s*>", " ", CONTROL.sub("", markup)).replace("\v", " ").replace("\f", " ")
    page = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise BadInput(f"{name} nests its tags too deeply to be read whole. Open it in a browser and paste the text.")
    return lxml.html.Element("html") if page is None else page


def open_frame(frame: HtmlElement, page: HtmlElement) -> None:
    """A frame may hold the policy or a banner, so it is then judged as a dialog is."""
    drop_unread(page)
    if len(words_of(page).split()) >= FRAME_WORDS:
        frame.tag, frame.text = "dialog", None
        frame.append(page)


def drop_unread(page: HtmlElement) -> None:
    """Leave only the words that the page shows, under the tags that say what they are."""
    for template in page.xpath("//template[@shadowrootmode or @shadowmode]"):
        template.tag = "div"
    styles = styles_of(page)
    _retag(page, styles)
    place_notes(page, styles)
    drop_unseen(page, styles)
    mark_breaks(page, styles)


def _retag(page: HtmlElement, styles: Mapping[HtmlElement, Style]) -> None:
    for element in page.xpath("//div[@role] | //span[@role] | //p[@role='heading']"):
        if element.get("role") == "heading":
            element.tag = f"h{min(6, whole_number(element.get('aria-level'), 2) or 2)}"
        else:
            element.tag = TAGS_BY_ROLE.get(element.get("role"), element.tag)
    # A form shows its terms in a box that scrolls.
    for box in page.iter("textarea"):
        if len(words_of(box).split()) >= FRAME_WORDS and not re.search(r"[<{]", box.text or ""):
            box.tag = "pre"
    for element, style in styles.items():
        for series in SERIES.keys() & set(style.get("list-style", "").split()):
            element.set("type", SERIES[series])
    # A tab's label is the title of its panel.
    panels = {panel.get("id"): panel for panel in page.xpath("//*[@role='tabpanel'][@id]")}
    labelled = {panel.get("aria-labelledby"): panel for panel in page.xpath("//*[@role='tabpanel'][@aria-labelledby]")}
    for tab in page.xpath("//*[@role='tab']"):
        panel = panels.get(tab.get("aria-controls") or tab.get("href", "")[1:], labelled.get(tab.get("id")))
        if panel is not None and tab not in panel.iterancestors() and panel not in (tab, *tab.iterancestors()):
            tab.drop_tree()
            if not words_of(panel).startswith(words_of(tab)):
                tab.attrib.clear()
                tab.tag, tab.tail, panel.text = "h3", panel.text, None
                panel.insert(0, tab)


def blocks_of(root: HtmlElement) -> list[Draft]:
    walk = _Walk()
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            walk.enter(element)
        else:
            walk.leave(element, with_tail=element is not root)
    walk.end_block()
    return walk.outputs[0]


@dataclass
class _OpenList:
    series: str
    number: int
    step: int = 1


@dataclass
class _OpenTable:
    """`outer` are the lists around it, which the lists in its cells are no part of."""

    outer: list[_OpenList]
    rows: list[list[Merged]] = field(default_factory=list)
    header_rows: int = 0


class _Walk:
    """A walk gathers text until a block ends. A table cell or a note gathers its blocks apart."""

    def __init__(self) -> None:
        self.outputs: list[list[Draft]] = [[]]
        self.rows: list[list[Merged]] = []
        self.tables: list[_OpenTable] = []
        self.lists: list[_OpenList] = []
        self.levels: list[int] = []
        self.pieces: list[str] = []
        self.marker = ""
        self.bold = 0
        self.preformatted = 0
        self.all_bold = True

    def enter(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag in BLOCK_TAGS:
            self.end_block()
        if tag in HEADING_LEVELS:
            self.levels.append(HEADING_LEVELS[tag])
        elif tag in ("ul", "ol"):
            step = -1 if "reversed" in element.attrib else 1
            start = whole_number(element.get("start"), len(element) if step < 0 else 1)
            self.lists.append(_OpenList(element.get("type", "1") if tag == "ol" else "", start - step, step))
        elif tag == "li":
            self.marker = self._next_marker(element)
        elif tag == "table":
            self.tables.append(_OpenTable(self.lists))
            self.lists = []
        elif tag == "tr":
            self.rows.append([])
        elif tag == NOTE or (tag in ("td", "th") and self.rows):
            self.outputs.append([])
        elif tag == "br":
            self.pieces.append(LINE_BREAK)
        self.bold += tag in BOLD
        self.preformatted += tag == "pre" or KEEPS_LINES in element.attrib
        self._add(element.text)

    def leave(self, element: HtmlElement, *, with_tail: bool) -> None:
        tag = element.tag
        if tag in BLOCK_TAGS:
            self.end_block()
        if tag in HEADING_LEVELS:
            self.levels.pop()
        elif tag in ("ul", "ol"):
            self.lists.pop()
        elif tag == "li":
            self.marker = ""
        elif tag == NOTE:
            notes = as_notes(self.outputs.pop())
            self.outputs[-1] += notes
        elif tag == "table":
            done = self.tables.pop()
            self.outputs[-1] += table(unmerged(done.rows), done.header_rows or None)
            self.lists = done.outer
        elif tag == "tr":
            self._end_row(element)
        elif tag in ("td", "th") and self.rows:
            rows = whole_number(element.get("rowspan") or element.get("aria-rowspan"), 1)
            columns = whole_number(element.get("colspan") or element.get("aria-colspan"), 1)
            self.rows[-1].append(Merged(self.outputs.pop(), rows or 9999, max(1, columns)))
        self.bold -= tag in BOLD
        self.preformatted -= tag == "pre" or KEEPS_LINES in element.attrib
        if with_tail:
            self._add(element.tail)

    def end_block(self) -> None:
        if not (whole := "".join(self.pieces)).strip():
            self.pieces, self.all_bold = [], True
            return
        whole = PRIVATE_USE.sub("", whole)
        if self.preformatted:
            whole = LINE_BREAK.join(unwrap(whole.split(LINE_BREAK)))
        for text in lines_in(whole, LINE_BREAK):
            # A list whose own markers are switched off has them typed.
            if self.marker and (typed := MARKER.match(text)) and typed["number"] and typed.end() < len(text):
                self.marker, text = typed["number"].strip(), text[typed.end() :]
            if self.levels and (self.levels[-1] < 3 or len(text.split()) <= 30):
                draft = Draft(text, level=self.levels[-1], marker=self.marker.strip("•"))
            elif self.all_bold and not self.marker and could_be_heading(text):
                draft = Draft(text, level=4, is_bold=True)
            else:
                depth = min(DEEPEST, max(0, len(self.lists) - bool(self.marker)))
                draft = Draft(text, marker=self.marker, depth=depth, is_bold=self.all_bold)
            self.outputs[-1].append(draft)
            self.marker = ""
        self.pieces, self.all_bold = [], True

    def _end_row(self, row: HtmlElement) -> None:
        cells = self.rows.pop()
        if not self.tables:
            self.outputs[-1] += table(unmerged([cells]))
            return
        inner = self.tables[-1]
        is_header = row.getparent().tag == "thead" or (
            row.find("th") is not None and not row.xpath("td[normalize-space()]")
        )
        inner.header_rows += is_header and inner.header_rows == len(inner.rows)
        inner.rows.append(cells)

    def _add(self, text: str | None) -> None:
        if text:
            self.pieces.append(text.replace("\n", LINE_BREAK) if self.preformatted else text)
            self.all_bold &= bool(self.bold) or text.isspace()

    def _next_marker(self, item: HtmlElement) -> str:
        if not self.lists or not (inner := self.lists[-1]).series:
            return "•"
        inner.number = whole_number(item.get("value"), inner.number + inner.step)
        return f"{numeral(inner.number, item.get('type', inner.series))}."
