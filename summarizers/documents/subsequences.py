"""Patience diff: the items that occur once in each of two sequences divide them into short stretches."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

# difflib takes quadratic time or worse, so it gets only stretches that are no longer than this.
SHORT = 100
DEEPEST = 4


def common_subsequence(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Pair the places of equal items, in order. A long stretch of nothing but repeats is paired only at its ends."""
    return dict(_pairs(old, new, range(len(old)), range(len(new)), 0))


def _pairs(old: Sequence[str], new: Sequence[str], left: range, right: range, depth: int) -> Iterator[tuple[int, int]]:
    before, after = old[left.start : left.stop], new[right.start : right.stop]
    if set(before).isdisjoint(after):
        return
    if max(len(before), len(after)) <= SHORT:
        for first, second, size in SequenceMatcher(None, before, after).get_matching_blocks():
            yield from zip(left[first : first + size], right[second : second + size], strict=True)
        return
    anchors = [(left[first], right[second]) for first, second in _rising(_unique(before, after))]
    if not anchors or depth == DEEPEST:
        head = _common_start(before, after)
        tail = _common_start(before[head:][::-1], after[head:][::-1])
        yield from zip(left[:head], right[:head], strict=True)
        yield from zip(left[len(left) - tail :], right[len(right) - tail :], strict=True)
        return
    yield from anchors
    for (a, b), (c, d) in pairwise([(left.start - 1, right.start - 1), *anchors, (left.stop, right.stop)]):
        if c > a + 1 and d > b + 1:
            yield from _pairs(old, new, range(a + 1, c), range(b + 1, d), depth + 1)


def _unique(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    in_old, in_new = Counter(old), Counter(new)
    places = {item: at for at, item in enumerate(new) if in_new[item] == 1}
    return [(at, places[item]) for at, item in enumerate(old) if in_old[item] == 1 and item in places]


def _rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the most pairs whose second places rise, as their first ones do."""
    ends: list[int] = []
    lengths = []
    for _, place in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    found: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(found) - 1:
            found.append(pair)
    return found[::-1]


def _common_start(old: Sequence[str], new: Sequence[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
