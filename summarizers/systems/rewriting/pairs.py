"""A rewriter learns from pairs of a clause and what someone wrote of it in plain English."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from summarizers.documents.words import words
from summarizers.metrics.nearness import similarities
from summarizers.systems.rewriting.leaks import bare_phrases, overlaps_with
from summarizers.types import RISKY, Contract, Example, Reference, wording_of

MOST_PLAIN_WORDS = 60
# Corpora repeat stock lines, and a model that met them all would write nothing else.
MOST_CLAUSES_FOR_A_LINE = 8
NEAR_ENOUGH = 0.3
# Not "u s", which was U.S., or "to re use".
SPLIT_CONTRACTION = re.compile(r"([a-z]n(?= t\b)|[a-z]{2}(?= s\b)|[a-z](?= (?:ll|ve)\b)|\b(?:you|we|they)(?= re\b)) ")


class Pair(NamedTuple):
    clause: str
    plain: str
    group: str


def pairs_of(examples: Sequence[Example]) -> list[Pair]:
    """The pairs come in an order that their words fix."""
    found = {
        (clause, as_sentence(plain)): example.group or example.service
        for example in examples
        for clause, plain in (*_written(example), *_labelled(example))
        if clause and 0 < len(plain.split()) <= MOST_PLAIN_WORDS
    }
    by_line = defaultdict(list)
    for clause, plain in sorted(found, key=lambda pair: hashlib.sha256(repr(pair).encode()).digest()):
        by_line[wording_of(plain)].append(Pair(clause, plain, found[clause, plain]))
    return [pair for own in by_line.values() for pair in own[:MOST_CLAUSES_FOR_A_LINE]]


def apart_from(pairs: Sequence[Pair], tested: Iterable[str]) -> list[Pair]:
    overlaps = overlaps_with(list(map(bare_phrases, tested)))
    return [pair for pair in pairs if not overlaps(bare_phrases(pair.clause))]


def as_sentence(text: str) -> str:
    """Give back the capital, apostrophes and full stop that a corpus left out, so that the model writes them."""
    text = " ".join(text.split())
    text = SPLIT_CONTRACTION.sub(r"\1'", text) if text.islower() else text
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


def passage(contract: Contract, numbers: Sequence[int]) -> str:
    """A list's item follows its lead-in, without which it may say the opposite."""
    sentences = [contract.sentences[number] for number in numbers]
    parts = dict.fromkeys(text for one in sentences for text in (one.lead_in, one.text) if text)
    return " ".join(" ".join(parts).split())


def _written(example: Example) -> Iterator[tuple[str, str]]:
    def text_of(reference: Reference) -> str:
        if reference.document is None:
            return passage(example.contract, range(len(example.contract.sentences)))
        return " ".join(example.contract.documents[reference.document].text[reference.start : reference.end].split())

    return ((text_of(reference), reference.text) for reference in example.written)


def _labelled(example: Example) -> Iterator[tuple[str, str]]:
    """A labelled passage goes with its case's title.

    A snapshot keeps a point's own description without its place, so that goes with the nearest risky passage.
    """
    risky: list[tuple[str, str]] = []
    for judgement, numbers in groupby(range(len(example.contract.sentences)), example.judgements.get):
        if judgement and ((is_risky := judgement.classification in RISKY) or judgement.cases):
            text = passage(example.contract, list(numbers))
            titles = [example.cases[key].title for key in judgement.cases if key in example.cases]
            yield from ((text, title) for title in titles)
            risky += [(text, " ".join([text, *titles]))] * is_risky
    stock = {tuple(words(case.title)) for case in example.cases.values()}
    described = [line for line in example.plain if tuple(words(line)) not in stock] if risky else []
    for line, nearness in zip(described, similarities(described, [both for _, both in risky]), strict=True):
        if nearness.max() >= NEAR_ENOUGH:
            yield risky[nearness.argmax()][0], line
