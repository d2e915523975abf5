"""This module says which clauses of a version have an own case. The reader, the API and the exports all ask it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from annotations.corpus.models import PolicyVersion, Segmentation
from annotations.own_cases.models import OwnCase, Round
from summarizers.own_cases.asking import Known
from summarizers.own_cases.detector import Counted, Detector
from summarizers.own_cases.passages import Passage, key_of, passages_of
from summarizers.own_cases.precision import Precision


@dataclass(frozen=True)
class Finding:
    """`precision` is that of the detector which found it, and None for a clause that a person accepted."""

    case: OwnCase
    version: PolicyVersion
    passage: Passage
    precision: Precision | None

    @property
    def basis(self) -> str:
        return f"Found by a model, which was {self.precision}." if self.precision else "Checked by a person."


class Finder:
    """A finder is one case as it stands now. It has a detector only if that was measured, and proved good enough."""

    def __init__(self, case: OwnCase) -> None:
        self.case = case
        self.accepted, self.known = decisions_on(case)
        shown = Round.objects.defer("detector").filter(pk=case.shown_id or 0).first()
        self.round = shown if shown and shown.is_trusted else None
        self.detector = _detector(self.round.pk, self.round.sha256) if self.round else None

    def find(self, version: PolicyVersion, passages: Sequence[Passage], counted: Counted) -> list[Finding]:
        """Return accepted clauses first, and then flagged ones, the surest first."""
        found = [Finding(self.case, version, one, None) for one in passages if one.key in self.accepted]
        if self.round and self.detector:
            flagged = self.known.flagged(passages, self.detector.margins(counted))
            found += [Finding(self.case, version, one, self.round.precision) for one in flagged]
        return found


def findings_in(segmentation: Segmentation, finders: Sequence[Finder]) -> list[Finding]:
    """Return the clauses of one version that have these cases."""
    passages = passages_of(segmentation.document()) if finders else []
    counted = Counted.of([one.clause for one in passages])
    return [found for finder in finders for found in finder.find(segmentation.version, passages, counted)]


def findings_of(contract: Sequence[Segmentation]) -> list[Finding]:
    """Return a contract's clauses for every case that is switched on, by case."""
    finders = list(map(Finder, OwnCase.objects.exclude(shown=None)))
    found = [one for part in contract for one in findings_in(part, finders)]
    return sorted(found, key=lambda one: (one.case.pk, one.precision is not None))


def decisions_on(case: OwnCase) -> tuple[set[int], Known]:
    """Return the keys of the accepted clauses, and all that was decided. An example counts until it is rejected."""
    rows = list(case.candidates.exclude(accepted=None).values_list("accepted", "key", "own_key", "part_keys"))
    examples = set(map(key_of, case.examples))
    verdicts = dict.fromkeys(examples, True) | {key: bool(accepted) for accepted, key, *_ in rows}
    barred = {part for accepted, *_, parts in rows if not accepted for part in parts}
    known = Known(set(verdicts), examples | {row[2] for row in rows}, barred)
    return {key for key, accepted in verdicts.items() if accepted}, known


@lru_cache(maxsize=20)
def _detector(round_id: int, _hash: str) -> Detector:
    return Detector.from_bytes(bytes(Round.objects.get(pk=round_id).detector))
