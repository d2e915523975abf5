"""This module finds what differs between two versions of a policy, sentence by sentence and word by word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from summarizers.documents.subsequences import common_subsequence
from summarizers.types import NO_LEAD_IN, Boundary, wording_of

REWORDED = 0.5
# Pairing every removed sentence with every added one is quadratic, and a rewritten policy gains little from it.
MOST_PAIRS = 2500


class Change(NamedTuple):
    """These number a sentence. A removed one has no `new`, an added one no `old`, and a reworded one has both."""

    old: int | None
    new: int | None


class Piece(NamedTuple):
    text: str
    differs: bool


def wordings(text: str, boundaries: Sequence[Boundary]) -> list[str]:
    """A list item goes with its lead-in, since "We never share:" becoming "We share:" changes every item below it."""
    own = [text[start:end] for start, end, _ in boundaries]
    return [one if at == NO_LEAD_IN else f"{own[at]}\n{one}" for one, (*_, at) in zip(own, boundaries, strict=True)]


def unchanged(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Return the new number of each old sentence that is still there, letter for letter, even if it has moved."""
    kept = dict(sorted(common_subsequence(old, new).items()))
    spare = defaultdict(list)
    for number in sorted(set(range(len(new))) - set(kept.values()), reverse=True):
        spare[new[number]].append(number)
    return kept | {number: spare[one].pop() for number, one in enumerate(old) if number not in kept and spare[one]}


def reread(old: Sequence[str], new: Sequence[str], kept: dict[int, int]) -> dict[int, int]:
    """Add to `kept` the sentences to which two readings of one file give the same words.

    They may differ in spacing or punctuation, or have a lead-in in only one of the readings.
    """
    spare = defaultdict(list)
    for number in sorted(set(range(len(new))) - set(kept.values())):
        lead_in, _, own = new[number].rpartition("\n")
        spare[wording_of(own)].append((number, wording_of(lead_in)))
    found = dict(kept)
    for number in sorted(set(range(len(old))) - set(kept)):
        lead_in, own = map(wording_of, old[number].rpartition("\n")[::2])
        if match := next((one for one in spare[own] if not lead_in or one[1] in ("", lead_in)), None):
            spare[own].remove(match)
            found[number] = match[0]
    return found


def changes(old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    """Changes come in the order of the new text."""
    kept = unchanged(old, new)
    origins = {after: before for before, after in kept.items()}
    # Changes are grouped by the unchanged sentence that they follow.
    groups: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    anchor = -1
    for number in range(len(old)):
        anchor = kept.get(number, anchor)
        if number not in kept:
            groups[anchor][0].append(number)
    anchor = -1
    for number in range(len(new)):
        if number in origins:
            anchor = number
        else:
            groups[anchor][1].append(number)
    for _, (removed, added) in sorted(groups.items()):
        earlier = _rewordings({at: old[at] for at in removed}, {at: new[at] for at in added})
        yield from (Change(number, None) for number in removed if number not in earlier.values())
        yield from (Change(earlier.get(number), number) for number in added)


def pieces(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Return both wordings, cut where their words differ."""
    before, after = re.findall(r"\w+|\W", old), re.findall(r"\w+|\W", new)
    steps = SequenceMatcher(str.isspace, before, after, autojunk=False).get_opcodes()
    return (
        [Piece("".join(before[start:end]), kind != "equal") for kind, start, end, _, _ in steps if start < end],
        [Piece("".join(after[start:end]), kind != "equal") for kind, _, _, start, end in steps if start < end],
    )


def _rewordings(removed: dict[int, str], added: dict[int, str]) -> dict[int, int]:
    """Return the old number of each added sentence that rewords a removed one."""
    if len(removed) * len(added) > MOST_PAIRS:
        return {}
    likeness = [
        (SequenceMatcher(None, before.split(), after.split()).ratio(), old, new)
        for old, before in removed.items()
        for new, after in added.items()
    ]
    earlier: dict[int, int] = {}
    for ratio, old, new in sorted(likeness, reverse=True):
        if ratio >= REWORDED and new not in earlier and old not in earlier.values():
            earlier[new] = old
    return earlier
