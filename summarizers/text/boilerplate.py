"""Telling a web page's policy from its menus, banners and footers.

Nothing is dropped for its name alone: policies have sections called `cookies`, `sharing` and `consent`.
"""

import re

from lxml.html import HtmlElement

FURNITURE_ROLES = {"alertdialog", "banner", "contentinfo", "dialog", "menu", "menubar", "navigation", "search"}
CONSENT = re.compile(r"cookie|consent|gdpr|onetrust|didomi|usercentrics", re.I)
OVERLAY = re.compile(r"banner|popup|pop-up|modal|overlay|dialog|(?<!side)bar\b", re.I)
MENU = re.compile(r"(?:^|[\W_])(?:nav|navbar|navigation|menu|sidebar|breadcrumbs?|toc|header|footer)(?:$|[\W_])", re.I)
PAGE_FOOTER = re.compile(r"(?:^|\s)(?:(?:site|page|global|main)[-_]?)?footer(?:$|\s)", re.I)
CONSENT_CHOICE = re.compile(
    r"\W*(?:accept|agree|i agree|allow|got it|ok\b|reject|decline|akzept|zustimm|j.accept)", re.I
)
BANNER_LETTERS = 1200


def policy_element(body: HtmlElement) -> HtmlElement:
    """The element that holds the policy, with the furniture in it emptied."""
    total = _size(body)
    pending = list(body)
    while pending:
        element = pending.pop()
        # Pages misuse every tag, so nothing that holds most of the text is furniture unless it is mostly links.
        if _is_furniture(element) and (_size(element) <= 0.6 * total or _link_share(element) > 0.5):
            element.clear(keep_tail=True)
        else:
            pending.extend(element)
    mains = body.xpath(".//main | .//*[@role='main']")
    main = max(mains, key=_size, default=body)
    return main if _size(main) >= 0.8 * _size(body) else body


def _size(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _link_share(element: HtmlElement, links: str = ".//a[@href]") -> float:
    return sum(map(_size, element.xpath(links))) / max(1, _size(element))


def _is_furniture(element: HtmlElement) -> bool:
    tag, names = element.tag, f"{element.get('id', '')} {element.get('class', '')}"
    if tag in ("nav", "dialog") or element.get("role") in FURNITURE_ROLES:
        return True
    if tag == "button":
        # An accordion's button is its section's title.
        opens_a_section = element.get("aria-expanded") or element.get("aria-controls") or "accordion" in names
        return not (opens_a_section or element.xpath("ancestor::p | ancestor::h2 | ancestor::h3 | ancestor::h4"))
    if tag in ("header", "footer", "aside") or PAGE_FOOTER.search(names):
        in_content = element.xpath("ancestor::main | ancestor::article | ancestor::section | ancestor::*[@role='main']")
        if not in_content and (tag != "header" or not element.xpath(".//h1")):
            return True
    if tag == "a":
        return element.get("href", "").startswith("#") and bool(
            re.match(r"\s*(skip|back) to ", element.text or "", re.I)
        )
    if tag in ("ul", "ol") and len(element) > 2 and _link_share(element, ".//a[starts-with(@href, '#')]") > 0.9:
        return True  # A table of contents.
    if MENU.search(names) and len(element.xpath(".//a[@href]")) > 1 and _link_share(element) > 0.6:
        return True
    return bool(CONSENT.search(names)) and _is_consent_banner(element, names)


def _is_consent_banner(element: HtmlElement, names: str) -> bool:
    if OVERLAY.search(names) and not element.xpath("ancestor::main | ancestor::article"):
        return True
    choices = element.xpath(".//button | .//*[@role='button'] | .//a[not(@href) or @href='#']")
    return _size(element) < BANNER_LETTERS and any(CONSENT_CHOICE.match(choice.text_content()) for choice in choices)
