"""Comparing two versions, for the edits that are hardest on a diff."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from benchmarks.measuring import Figure, seconds
from benchmarks.policies import policy_of_words
from summarizers.documents.changes import changes, pieces
from summarizers.documents.sentences import sentences_in

Sentences = Sequence[str]
COPIES = 10


def every_other_edited(sentences: Sentences) -> Sentences:
    return [f"Henceforth {one}" if number % 2 else one for number, one in enumerate(sentences)]


def compare(old: Sentences, new: Sentences) -> None:
    for before, after in changes(old, new):
        if before is not None and after is not None:
            pieces(old[before], new[after])


def distinct_copies(sentences: Sentences, copies: int) -> Sentences:
    """The longer text has sentences of the same lengths, so that only their number differs."""
    return [f"{copy} {one}" for copy in range(copies) for one in sentences]


def run() -> Iterator[Figure]:
    sentences = sentences_in(policy_of_words(20_000))
    distinct = [distinct_copies(sentences, copies) for copies in (1, COPIES)]
    scenes: dict[str, tuple[list[Sentences], Callable[[Sentences], Sentences]]] = {
        "every other sentence edited": (distinct, every_other_edited),
        "its sentences in reverse order": (distinct, lambda some: some[::-1]),
        "a repeated passage, half of it edited": ([sentences[:50] * 20 * n for n in (1, COPIES)], every_other_edited),
    }
    for name, (texts, edit) in scenes.items():
        short, long = (seconds(partial(compare, old, edit(old)), 7, time.process_time) for old in texts)
        detail = f"({long:.3f} s against {short:.3f} s)"
        yield Figure(f"Ten times the text, with {name}", long / short, "times the time", at_most=12, detail=detail)
