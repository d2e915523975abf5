"""A subject is something that a policy may have, and a finding is a clause in which a model sees it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from summarizers.systems.risk.card import Card
from summarizers.systems.risk.shipped.claims import claim_of
from summarizers.types import CLASSES, RISKY, Document, Scores

CLASS, PRACTICE, OWN = "class:", "practice:", "own:"
FLAGGED = "risky"


@dataclass(frozen=True)
class Subject:
    """It is a case, a class or a practice. Its `line` says what a policy that has it says."""

    key: str
    line: str
    topic: str
    classification: str = ""

    @property
    def is_case(self) -> bool:
        return not self.key.startswith((CLASS, PRACTICE))

    @property
    def is_risky(self) -> bool:
        return self.classification in RISKY


class Found(NamedTuple):
    """`number` is that of the clause's own sentence. Its `line` may say more than its subject's does."""

    number: int
    start: int
    end: int
    quote: str
    line: str
    classification: str


# Each subject's clauses in one version, the surest first.
Reading = Mapping[str, Sequence[Found]]


class Version(NamedTuple):
    """Versions with the same `content` are the same document. A `technical` one was only read or extracted anew."""

    id: int
    date: datetime
    content: Hashable
    technical: bool
    load: Callable[[], Document]
    # Someone put an earlier text back, so the one between was most likely a mistake.
    restored: bool = False


class Finder(Protocol):
    @property
    def subjects(self) -> Sequence[Subject]: ...

    def read(self, documents: Sequence[Document]) -> list[Reading | None]:
        """Each is read as if it were alone. One in a language that the model cannot read gives None."""
        ...

    def nearness(self, subject: str, document: Document) -> Scores:
        """Return how near each sentence comes to the subject, on any scale."""
        ...


def risk_subjects(card: Card) -> list[Subject]:
    cases = [claim.case if (claim := claim_of(case)) else case for case in card.cases]
    classes = [one for one in CLASSES if any(case.classification == one for case in cases)]
    return [
        *(Subject(case.key, case.title, case.topic or "Cases", case.classification) for case in cases),
        *(Subject(CLASS + one, f"They have a clause of the class {one}", "Classes") for one in classes),
        Subject(CLASS + FLAGGED, "They have a risky clause", "Classes"),
    ]


def practice_subjects(categories: Sequence[str]) -> list[Subject]:
    return [Subject(PRACTICE + name, f"They describe the practice “{name}”", "Practices") for name in categories]
