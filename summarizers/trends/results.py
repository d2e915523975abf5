"""These are a prevalence's figures, as they are stored and as `results.json` has them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from summarizers.trends.counting import Tally
from summarizers.trends.findings import Subject
from summarizers.trends.periods import Period


@dataclass(frozen=True)
class Row:
    """`share` is people's correction if it is `corrected`, and otherwise the model's own: `found` of the `services`.

    Of those `checked`, the model `missed` some and was `mistaken` about others.
    """

    case: str
    period: str
    group: str | None
    services: int
    share: float
    ci: Sequence[float]
    corrected: bool
    found: int
    checked: int
    missed: int
    mistaken: int


@dataclass(frozen=True)
class PeriodRow:
    """It counts the services at `date`, and those that `joined` or `left` since the period before."""

    period: str
    date: str | None
    services: int
    joined: int
    left: int


@dataclass(frozen=True)
class Prevalence:
    """`throughout` counts the services that are in every period. They are the only ones in a `panel`."""

    dataset: str
    model: str
    by: str
    panel: bool
    documents: Sequence[str]
    throughout: int
    cases: Sequence[Subject]
    periods: Sequence[PeriodRow]
    rows: Sequence[Row]
    warnings: Sequence[str] = ()
    signatures: dict[str, str] = field(default_factory=dict)
    credit: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {"cases": Subject, "periods": PeriodRow, "rows": Row}
        lists: dict[str, Any] = {name: [kind(**one) for one in data[name]] for name, kind in parts.items()}
        return cls(**data | lists)

    @property
    def groups(self) -> list[str]:
        return sorted({row.group for row in self.rows if row.group is not None}, key=str.casefold)


def rows_of(tally: Tally, subjects: Sequence[Subject], periods: Sequence[Period]) -> list[Row]:
    """A period or a group that has no service gets no row."""
    places = sorted(tally.services, key=lambda place: (place[0], place[1] is not None, place[1]))
    shares = ((subject.key, place, tally.share(subject.key, place)) for subject in subjects for place in places)
    return [
        Row(key, periods[number].name, group, corrected=bool(share.checked), **vars(share))
        for key, (number, group), share in shares
    ]
