"""Sentence boundaries: nupunkt within each line, mended where policies differ from its training text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from itertools import pairwise

import nupunkt

from summarizers.documents.lines import NUMBER, OPENER
from summarizers.documents.outline import INNER_STOP, LETTER, body_start, holds_blocks, lead_in_of, outlined
from summarizers.io.memo import remembered
from summarizers.types import NO_LEAD_IN, Boundary, Document

# Stored with every segmentation. Raise the number with any change to the boundaries that this module finds.
SPLITTER = f"privsum-2+nupunkt-{version('nupunkt')}"

IDEOGRAPHIC_STOP = re.compile(r"[。！？]+[」』）”]*")
# A full stop with no space after it ends a sentence only if a word, not a name like Node.js, goes on to a space.
GLUED = re.compile(r"[.!?](?<=[^\W\d_]{2}.|.[\d)”\"].)(?=(?:[A-Z][a-z]+|A|I)[ ,:’'])")
NOT_A_SENTENCE_START = re.compile(r"(?:Com|Net|Org|Io|Js|Co|Inc|Ltd)\b")
ABBREVIATED = re.compile(
    r"(?:^|[\s(])(?:Abs|Art|Nr|Sec|Ziff|bspw|bzw|c\.-à-d|ca|cf|d\. ?h|e\.g|evtl|gem|ggf|i\.e|incl|inkl|lit|p\. ?ex|sog"
    r"|u\. ?a|vgl|vs|z\. ?B|[dpuz])\.$"
)
CONTINUED = re.compile(r"\b(?:Co|Corp|Inc|LLC|Ltd|Pte|Pty|etc|usw|[A-Z]\.[A-Z])\.\W?$")
GERMAN_DATE = re.compile(
    r"\b\d\d?\. (?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember|(?:April|August|\w+ember) \d{4})\b"
)
# nupunkt takes these words for abbreviations, and so any other before a word that can only begin a sentence.
MISSED_STOP = re.compile(
    r"\b(?i:ad|add|app|bank|book|bus|call|can|code|found|free|info|month|offline|reports|sent|so|tasks|tax|works)"
    rf"\.(?= +[A-Z])|(?<![\w.])(?!(?:Mrs?|Ms|Dr|St)\.)[A-Za-z]{{2,}}\.(?= +{OPENER.pattern}(?!\.))"
)
INITIALS = re.compile(r"(?:\b(?:[A-Z]\.){2,}|&\.)$")
# Text that has lost its full stops is parted before a word that could begin a sentence, and failing that at any word.
MOST_UNSTOPPED_WORDS, MOST_WORDS, FEWEST_WORDS, WORDS_FOR_A_STOP = 60, 600, 6, 200
STOP = re.compile(r"[.!?。！？](?!\w)")
SUBJECT = re.compile(r"(?:we|you|they|if)$")
BINDS_ON = re.compile(
    r"(?:.*,|and|or|but|if|unless|when|where|while|until|because|that|which|what|how|as|to|of|for|from|with|about|by"
    r"|on|only|even|before|after|so|\w+ing|tell|give|send|show|notify|let|help|allow|ask|track|identify)$",
    re.I,
)
ONLY_A_NUMBER = re.compile(NUMBER)


def spare_stops(text: str) -> int:
    """This is above zero unless the text has lost its full stops. A text's is the sum of its lines'."""
    return WORDS_FOR_A_STOP * len(STOP.findall(text)) - text.count(" ")


def split(document: Document, has_stops: bool | None = None) -> Document:
    """The document with its sentences. Headings are sentences too, so that any passage can be labelled.

    If it is part of a text, `has_stops` says whether the whole has `spare_stops`.
    """
    text, outline = document.text, outlined(document)
    has_stops = spare_stops(text) > 0 if has_stops is None else has_stops
    most = MOST_WORDS if has_stops else MOST_UNSTOPPED_WORDS
    boundaries: list[Boundary] = []
    last_sentences: dict[int, int] = {}
    for number, block in enumerate(outline.blocks):
        offset = body_start(text, block)
        body = text[offset : block.end]
        if holds_blocks(outline.blocks, number) or not LETTER.search(body):
            continue
        lead_in = last_sentences.get(lead_in_of(outline, number), NO_LEAD_IN)
        for start, end in [(0, len(body))] if block.kind == "heading" else _sentences(body, most):
            last_sentences[number] = len(boundaries)
            boundaries.append(Boundary(offset + start, offset + end, lead_in))
            lead_in = NO_LEAD_IN
    return replace(document, boundaries=tuple(boundaries))


def sentences_in(text: str) -> list[str]:
    """Of a text that is not stored as a document, such as a summary."""
    return [text[start:end] for start, end, _ in split(Document(text)).boundaries]


def sentences_of(text: str) -> list[str]:
    """Split a text in which a newline always ends a sentence. A line of figures alone is a sentence too."""
    lines = (line.strip() for line in text.split("\n") if any(map(str.isalnum, line)))
    return [sentence for line in lines for sentence in sentences_in(line) or [line]]


@remembered
def _sentences(line: str, most: int) -> tuple[tuple[int, int], ...]:
    return tuple(_spans(line, most))


def _spans(line: str, most: int) -> Iterator[tuple[int, int]]:
    cuts = {0, len(line)}
    if INNER_STOP.search(line):
        ends = [end for _, end in nupunkt.sent_spans(line)[:-1]] + list(_missed_stops(line))
        cuts.update(end for end in ends if not _runs_on(line[max(0, end - 20) : end].rstrip(), line[end : end + 20]))
    cuts.update(stop.end() for stop in IDEOGRAPHIC_STOP.finditer(line))
    cuts.update(stop.end() for stop in GLUED.finditer(line) if _is_glued(line, stop.end()))
    cuts.update([cut for start, end in pairwise(sorted(cuts)) for cut in _unstopped(line, start, end, most)])
    for start, end in pairwise(sorted(cuts)):
        piece = line[start:end]
        sentence = piece.lstrip(" \t|")
        start += len(piece) - len(sentence)
        sentence = sentence.rstrip()
        if LETTER.search(sentence) and not (len(cuts) > 2 and ONLY_A_NUMBER.fullmatch(sentence)):
            yield start, start + len(sentence)


def _missed_stops(line: str) -> Iterator[int]:
    """The pattern is slow, so it is tried only on the word before each full stop."""
    for stop in re.finditer(r"\.(?= +[A-Z])", line):
        start = stop.start()
        while start and line[start - 1].isalpha():
            start -= 1
        if MISSED_STOP.match(line, start):
            yield stop.end()


def _unstopped(line: str, start: int, end: int, most: int) -> Iterator[int]:
    """Give the cuts in a stretch that is too long to be one sentence."""
    if (piece := line[start:end]).count(" ") <= most:
        return
    taken = 0
    for before, word in pairwise(re.finditer(r"\S+", piece)):
        taken += 1
        begins = (OPENER.match(word[0]) or SUBJECT.match(word[0])) and not BINDS_ON.match(before[0])
        if taken >= MOST_UNSTOPPED_WORDS or (taken >= FEWEST_WORDS and (begins or before[0].endswith(";"))):
            taken = 0
            yield start + word.start()


def _runs_on(before: str, after: str) -> bool:
    first = after.lstrip()[:1]
    if INITIALS.search(before) and not OPENER.match(after.lstrip()):
        return True
    if CONTINUED.search(before) and (first.islower() or first in "(,"):
        return True
    return bool(ABBREVIATED.search(before) or GERMAN_DATE.match(f"{before.rsplit(' ', 1)[-1]} {after.lstrip()}"))


def _is_glued(line: str, cut: int) -> bool:
    word = line[max(0, cut - 60) : cut].rsplit(" ", 1)[-1]
    in_an_address = "/" in word or "@" in word or word.startswith("www.")
    return not (in_an_address or NOT_A_SENTENCE_START.match(line, cut) or ABBREVIATED.search(word))
