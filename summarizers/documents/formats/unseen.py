"""A web page holds much that it does not show as words: hidden text, icons, and text that is struck out.

A hidden section stays, since a click opens it.
"""

import re
from collections.abc import Mapping

from lxml import etree
from lxml.html import HtmlElement

from summarizers.documents.formats.elements import (
    HEADING_LEVELS,
    NOT_TEXT,
    STRUCK_OUT,
    empty,
    is_inline,
    names_of,
    words_of,
)
from summarizers.documents.formats.styles import Style
from summarizers.documents.lines import CROSSES, SENTENCE_END

# A fetched page comes without its stylesheets, so the usual frameworks' names have to do.
FOR_SCREEN_READERS = re.compile(
    r"(?<![^\s_-])(?<!not-)(?:sr-?only|visually[-_]?hidden|screen[-_]?reader(?:[-_]?(?:text|only))?|show-for-sr|off-?screen"
    r"|(?:a11y|assistive)[-_]?(?:text|hidden)|element-invisible|hidden-visually)(?![a-z])",
    re.I,
)
HIDDEN = re.compile(r"(?<!\S)(?:hidden|hide|d-none|is-hidden|u-hidden|invisible)(?!\S)")
SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl):(?:inline|block|flex|visible|not-sr)|d-(?:sm|md|lg|xl)-(?!none)")
ICON_FONT = re.compile(r"material-?(?:icons|symbols)|google-symbols|mat-icon", re.I)
MESSAGE = re.compile(r"(?<![a-z])(?:error|success|toast|spinner|loading|w-form-(?:done|fail))(?![a-z])", re.I)
UNFOLDS = re.compile(r"(?<![a-z])more|More|collaps|expand|toggle|truncat|accordion|spoiler|panel")
READ_MORE = re.compile(r"\W*(?:(?:(?:read|show|see|view) )?more|expand|continue reading)\W*", re.I)
ICON = re.compile(r"(?<!\S)(?!(?:\S*-)?(?:with|has|no)-)(?:\S+[-_])?icons?(?!\S)", re.I)
TOOLTIP = re.compile(r"tooltip[-_]*(?:text|content|body)(?!\S)", re.I)
CLIPPING = {"clip", "clip-path", "left", "text-indent"}
# What the name of a tick or a cross may have around it.
LOOKS = r"icon|ico|image|img|mark|symbol|sign|circle|square|outline|fill|solid|green|red|black|blue|gr[ae]y|fa|bi|mdi"
LOOKS += r"|lucide|glyphicon|png|svg|gif|webp|jpe?g|a|\d+"
MEANINGS = dict.fromkeys(["yes", "check", "checked", "checkmark", "tick", "done"], "Yes")
MEANINGS |= dict.fromkeys(["no", "cross", "close", "cancel", "times", "xmark", "x"], "No")


def drop_unseen(page: HtmlElement, styles: Mapping[HtmlElement, Style]) -> None:
    targets = page.xpath("//@aria-controls | //@data-target | //@data-bs-target | //a[starts-with(@href, '#')]/@href")
    opened = {name.lstrip("#") for target in targets for name in target.split()}
    for element in [*page.iter(*STRUCK_OUT), *(one for one, style in styles.items() if "text-decoration" in style)]:
        empty(element)
    meanings = {holder: _meaning(holder) for holder in page.iter("td", "th", "li")}
    for item in page.iter("li"):
        own, outer = (styles.get(one, {}) for one in (item, item.getparent()))
        if "content" in own or set(own.get("list-style", outer.get("list-style", ""))) & set(CROSSES):
            meanings[item] = "No"
    for element in page.xpath(".//*[@*][not(self::body)] | .//mat-icon"):
        if _is_unseen(element, styles.get(element, {}), opened):
            empty(element)
            element.tag = "span" if element.tag == "div" else element.tag  # It breaks no line either.
    etree.strip_elements(page, *NOT_TEXT, with_tail=False)
    for holder, meaning in meanings.items():
        words = words_of(holder) if meaning else ""
        if meaning and not re.search(r"\w", words) and holder.tag != "li":
            holder[:], holder.text = [], meaning
        elif words and meaning in ("No", "Yes" * (holder.tag != "li")) and not re.match(r"(?i)\W*(?:yes|no)\b", words):
            first = holder.xpath("(.//text()[normalize-space()])[1]")[0]
            setattr(first.getparent(), "tail" if first.is_tail else "text", f"{meaning}: {first.lstrip(' ✓✔☑✅✗✘❌')}")


def _is_unseen(element: HtmlElement, style: Style, opened: set[str]) -> bool:
    names = names_of(element)
    is_styled_away = style.get("display") == "none" or "visibility" in style
    if SHOWN_WHEN_WIDE.search(names) and not (is_styled_away or style.keys() - {"display", "white-space"}):
        return False
    is_hidden = "hidden" in element.attrib or bool(HIDDEN.search(element.get("class", "")))
    is_hidden = is_hidden or is_styled_away or ("font-size" in style and not len(element))
    if FOR_SCREEN_READERS.search(names) or style.keys() & CLIPPING:
        return is_inline(element) or len(words_of(element).split()) < 15
    is_tip = element.get("role") == "tooltip" or TOOLTIP.search(names)
    # Text that fades in starts out clear too, so clear words count as hidden only inside a sentence.
    is_clear = is_inline(element) and len(words_of(element).split()) < 4 and bool(style.keys() & {"opacity", "color"})
    interrupts = (
        (is_hidden or is_tip or is_clear) and re.match(r"\s*[a-z.,;]", element.tail or "") and not UNFOLDS.search(names)
    )
    if _is_icon(element, style) or (interrupts and element.get("id") not in opened) or (is_tip and is_inline(element)):
        return True
    if "w-form-" in names or (is_hidden and element.get("role") != "tabpanel"):
        if MESSAGE.search(names) or element.get("role") in ("alert", "status"):
            return len(words_of(element).split()) < 40
        is_folded = element.get("id") in opened or UNFOLDS.search(names)
        return is_hidden and is_inline(element) and not (is_folded or _is_folded_prose(element))
    return False


def _is_folded_prose(element: HtmlElement) -> bool:
    """Hidden sentences are a section if they stand under a heading by themselves, or "Read more" follows them."""
    if not SENTENCE_END.search(words_of(element)) or (element.tail or "").strip():
        return False
    above, controls = element.getprevious(), element.xpath("following-sibling::*[1] | ../following-sibling::*[1]")
    is_answer = above is not None and above.tag in (*HEADING_LEVELS, "button") and not (above.tail or "").strip()
    return is_answer or any(READ_MORE.fullmatch(words_of(one)) for one in controls)


def _is_icon(element: HtmlElement, style: Style) -> bool:
    """An icon font draws a picture in place of its name."""
    names = f"{element.tag} {element.get('class', '')}"
    if ICON_FONT.search(names) or "font-family" in style:
        return " " not in words_of(element)
    may_be = "icon" in names.lower() or element.get("aria-hidden") == "true"
    # A plain word may be "not", so it takes a surer sign.
    is_sure = element.tag == "i" or (element.tag == "span" and ICON.search(names))
    name = r"[a-z][a-z0-9_]*" if is_sure else r"[a-z]+(?:_[a-z0-9]+)+"
    return may_be and not len(element) and bool(re.fullmatch(rf"\s*(?:{name}|[↗→›»▼▾▸×])\s*", element.text or ""))


def _meaning(holder: HtmlElement) -> str:
    """Return what the picture that opens a cell or an item says. A label counts for more than a class or a file."""
    labels, hints = holder.xpath("@aria-label | @title"), []
    for element in holder.iter("*"):
        is_label = bool(FOR_SCREEN_READERS.search(names_of(element))) or element.tag == "title"
        is_icon = _is_icon(element, {})
        if element.tag in ("table", "ul", "ol") or (re.search(r"\w", element.text or "") and not (is_label or is_icon)):
            break
        if element.get("type") == "checkbox" and (holder.tag != "li" or "disabled" in element.attrib):
            return "Yes" if "checked" in element.attrib else "No"
        if element is not holder and (is_label or is_icon or element.tag == "svg" or not len(element)):
            labels += [words_of(element)] if is_label else element.xpath("@alt | @aria-label | @title")
            hints += [*element.get("class", "").split(), element.get("data-icon", ""), (element.text or "") * is_icon]
            hints += [_file_name(file) for file in element.xpath("@src | @href[parent::use]")]
            if re.search(r"\w", element.tail or ""):
                break
    if label := next((one.strip() for one in labels if one.strip()), ""):
        return _yes_or_no(label) or label
    return next(filter(None, map(_yes_or_no, hints)), "")


def meaning_of_file(address: str) -> str:
    return _yes_or_no(_file_name(address))


def _file_name(address: str) -> str:
    return address.rpartition("/")[2][:100]


def _yes_or_no(name: str) -> str:
    words = re.findall(r"[^\W_]+", name.lower())
    return MEANINGS.get(" ".join(word for word in words if not re.fullmatch(LOOKS, word)), "")
