"""Whom to pay. This is the only place that reads the ids with which participants came."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from annotations.studies.models import Participant, Standing, Study

APPROVE, REVIEW, WAIT = "Approve", "Review", "Wait"


@dataclass(frozen=True)
class Payment:
    participant: Participant
    advice: str
    reason: str

    @property
    def person(self) -> str:
        return self.participant.outside.get("id") or self.participant.receipt


def payments_of(study: Study) -> list[Payment]:
    """In the order of their ids and without their numbers, so that the list does not say which ratings are whose."""
    found = (Payment(one, *_advice(one)) for one in study.participants.all())
    return sorted(found, key=lambda one: (one.advice, one.person.casefold()))


def _advice(participant: Participant) -> tuple[str, str]:
    """Being excluded from the analysis is no reason to go unpaid, and nor is withdrawing."""
    withdrew = participant.standing == Standing.WITHDRAWN
    if participant.standing == Standing.ACTIVE:
        return WAIT, "Still taking part"
    if participant.finished:
        return REVIEW if participant.review else APPROVE, (
            participant.review or "Finished"
        ) + ", then withdrew" * withdrew
    return REVIEW, "Withdrew before finishing" if withdrew else participant.reason


def payment_rows(payments: Iterable[Payment]) -> Iterator[list[object]]:
    yield ["id", "advice", "reason", "minutes", "study_id", "session_id"]
    for one in payments:
        minutes, outside = one.participant.minutes, one.participant.outside
        yield [one.person, one.advice, one.reason, minutes and round(minutes), *map(outside.get, ("study", "session"))]
