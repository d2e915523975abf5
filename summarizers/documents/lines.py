"""These rules say what a line is, from its look alone."""

import re
from collections.abc import Sequence
from itertools import pairwise

BULLETS = "•◦▪▫■□●○‣⁃∙·➢➤►✓✔\uf0a7\uf0b7\uf0d8"
CROSSES = "✗✘✕✖❌×"
BULLET = rf"[{BULLETS}]\s*|[-*+–—]\s+"
_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
NUMBER = rf"(?:\d{{1,3}}(?:\.\d{{1,3}})+\.?(?=\s+[^a-z]|\s*$)|\({_COUNTER}\)|{_COUNTER}[.)])(?:\s+|$)"
MARKER = re.compile(rf"\s*(?:(?P<bullet>{BULLET})|(?P<number>{NUMBER}))")
SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»)\]]*$")
CLAUSE_END = re.compile(r"[.!?…。！？:：;,][\"'”’»)\]]*$")
# With a capital, these words begin a sentence and hardly ever a name.
OPENER = re.compile(
    r"(?:A|All|An|Any|As|At|Because|But|By|Each|Except|For|How|However|If|In|It|No|Our|Please|Some|Such|That|The|There"
    r"|These|They|This|Those|To|Unless|We|What|When|Where|While|Who|Why|With|You|Your)\b(?!-)"
)
CELL_SEPARATOR = " | "
EMPTY_CELL = "--"  # One dash at the start of a row would be a bullet.
HEADING_WORDS = 12
SHORT_LINE = 30
OPEN_END = re.compile(r"[a-z,] (?:the|an?|y?our|its|their|any|of|such as)$")
NOTE_MARK = re.compile(
    r"(?:[\s,–-]*[\[(]?(?:(?:note )?\d{1,3}+|[a-df-np-z]|[ivx]{2,4}|[*†‡§]{1,3}+)(?![a-z])[\])]?)++\s*"
)
TYPED_NOTE_MARK = re.compile(r"[¹²³⁰⁴-⁹](?<=[^\W\d][.,;:!?].)[¹²³⁰⁴-⁹]*(?= |$)")
TAKES_A_POWER = re.compile(r"(?:\b|\d)(?:[kcm]?m|ft)$|\b10$")
COLUMN_NAME = re.compile(
    r"\b(?:purposes?|description|categor(?:y|ies)|types?|examples|retention|period|duration|basis|why|how|what)\b", re.I
)


def could_be_heading(text: str) -> bool:
    """A heading is short, capitalised and unpunctuated, apart from its number or a question mark."""
    marker = MARKER.match(text)
    if marker and marker["bullet"]:
        return False
    words = text[marker.end() if marker else 0 :].strip()
    return (
        words[:1].isupper()
        and len(words.split()) <= HEADING_WORDS
        and CELL_SEPARATOR not in words
        and (words.endswith(("?", ")")) or not CLAUSE_END.search(words))
    )


def could_be_headers(cells: Sequence[str]) -> bool:
    """Judge a table's first row. Two columns often pair a name with its value, and have no headers."""
    short = all(could_be_heading(cell.rstrip(":")) for cell in cells[not cells[0] :])
    return short and (len(cells) > 2 or bool(COLUMN_NAME.search(cells[-1])))


def are_cents(raised: str, before: str) -> bool:
    return bool(re.fullmatch(r"\d\d", raised) and re.search(r"[$€£] ?\d+$", before))


def is_note_mark(raised: str, before: str) -> bool:
    """Judge raised text. The "st" of 1st and the 2 of square metres are no marks."""
    return bool(NOTE_MARK.fullmatch(raised)) and not (raised.strip().isdecimal() and TAKES_A_POWER.search(before))


def lines_in(text: str, line_break: str) -> list[str]:
    """A line break is layout where its sentence plainly goes on. Any other starts a new block."""
    lines: list[str] = []
    is_listed = False
    for after_gap, line in ((not a.strip(), " ".join(b.split())) for a, b in pairwise(["", *text.split(line_break)])):
        if not after_gap and line and goes_on(lines[-1], line, is_listed=is_listed):
            lines[-1] += f" {line}"
        elif line:
            is_listed = bool(lines) and line[0].islower() and (is_listed or lines[-1].endswith(":"))
            lines.append(line)
    return [TYPED_NOTE_MARK.sub("", line) for line in lines]


def goes_on(line: str, following: str, *, is_listed: bool = False) -> bool:
    if OPEN_END.search(line[-12:]) and len(line) > SHORT_LINE:
        return not MARKER.match(following)
    if line.endswith((".", ":", ";")) or (is_listed and len(line) <= SHORT_LINE):
        return False
    return bool(re.match(r"(?![a-z]{1,3}[.)]\s)[a-z]", following))
