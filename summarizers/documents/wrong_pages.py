"""Signs that a page is not the policy that it was, which only its address or the version before can give.

`failed_pages` judges a text by itself.
"""

import re
from urllib.parse import urlsplit

from summarizers.documents.failed_pages import SIGNS, failure_of, length_of
from summarizers.documents.words import words

SIGN_IN = re.compile(
    r"(?<![a-z])(?:log[-_]?[io]n|sign[-_]?(?:in|on|up)|o?auth|authori[sz]e|sso|captcha|checkpoint)(?![a-z])", re.I
)
HOME = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?){0,2}(?:/(?:index|home|default)(?:\.\w+)?)?/?", re.I)
LEGAL_HOST = re.compile(r"(?:^|\.)(?:privacy|polic(?:y|ies)|legal|terms|datenschutz)[\w-]*\.", re.I)
HTML_START, HTML_END = re.compile(rb"<(?:html|body)\b", re.I), re.compile(rb"</(?:html|body)\s*>", re.I)
ENDS_A_SENTENCE = re.compile(r"[.!?。][\"'”’)]*$")
LEAST_LENGTH, LEAST_VOCABULARY = 1 / 2, 1 / 3
OPENING = 200


def detour(asked: str, landed: str) -> str:
    """Name the kind of page that a redirect led to, if no policy is kept there."""
    start, end = urlsplit(asked), urlsplit(landed)
    if SIGN_IN.search(end.netloc + end.path) and not SIGN_IN.search(start.netloc + start.path):
        return "a page for signing in"
    was_home = HOME.fullmatch(start.path) and not (start.query or LEGAL_HOST.search(start.netloc))
    is_home = HOME.fullmatch(end.path) and not LEGAL_HOST.search(end.netloc)
    return "a home page" if is_home and not was_home and (start.path, start.query) != (end.path, end.query) else ""


def is_unclosed(html: bytes) -> bool:
    """HTML may leave its end tags out, so this alone does not show that a page was cut short."""
    return bool(HTML_START.search(html)) and not HTML_END.search(html)


def is_start_of(text: str, before: str, *, may_be_cut: bool) -> bool:
    """A text that ends with a sentence may have lost its last clauses on purpose, unless it `may_be_cut` on its way."""
    return text != before and before.startswith(text) and (may_be_cut or not ENDS_A_SENTENCE.search(text))


def doubt_about(text: str, before: str) -> str:
    """Say why the text could be a part of the policy, another page or another language. Only a person can tell.

    At the first check, nothing came `before`.
    """
    if failure_of(text[:OPENING]) in SIGNS and failure_of(before[:OPENING]) not in SIGNS:
        return "It begins as an error page or a bot wall does"
    if (length := length_of(text)) < LEAST_LENGTH * (length_before := length_of(before)):
        return f"It has only {length / length_before:.0%} of the current version's length"
    known = set(words(before))
    if (kept := len(known.intersection(words(text)))) < LEAST_VOCABULARY * len(known):
        return f"It has only {kept / len(known):.0%} of the current version's vocabulary"
    return ""
