"""People answer a sample's questions. A yes cites a clause, and holds wherever the service has that very clause."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.utils import timezone

from annotations.accounts.models import User
from annotations.corpus.models import PolicyVersion
from annotations.inference.withholding import not_withheld
from annotations.trends.actions import submit_measuring
from annotations.trends.models import Question, Sample, Trend, clause_url
from summarizers.documents.clauses import clause_of
from summarizers.documents.words import words
from summarizers.errors import BadInput
from summarizers.trends.results import Row
from summarizers.types import Contract, wording_of

USUAL_SIZE, LARGEST_SIZE, MOST_QUESTIONS = 30, 1000, 5000
SPREAD = 20
UNANSWERED = {"verdict": None, "cited_version": None, "cited_start": None, "quote": "", "carried": None}
UNANSWERED |= {"author": None, "decided": None}


class Stale(BadInput):
    """The question was answered elsewhere since its page was drawn."""


class Cited(NamedTuple):
    version: int
    start: int
    quote: str

    @property
    def url(self) -> str:
        return clause_url(self.version, self.start)


def samples_for(user: User) -> QuerySet[Sample]:
    return Sample.objects.select_related("dataset__collection").filter(**{} if user.is_staff else {"checkers": user})


def next_size(sample: Sample | None, rows: Sequence[Row]) -> int | None:
    """Offer the last size while any share falls short of it, then a larger, and None once all are checked."""
    if all(row.checked == row.services for row in rows):
        return None
    last = max(sample.sizes if sample else (), default=USUAL_SIZE)
    is_short = any(row.checked < min(last, row.services) for row in rows)
    return last if is_short else min(LARGEST_SIZE, last + USUAL_SIZE)


def questions_for(user: User) -> QuerySet[Question]:
    return not_withheld(Question.objects.filter(sample__in=samples_for(user)), user)


def next_for(sample: Sample, user: User) -> Question | None:
    """People who check at the same time start at different places among the first questions."""
    waiting = list(questions_for(user).filter(sample=sample, verdict=None).defer("nearest")[:SPREAD])
    return min(waiting, key=lambda one: crc32(f"{user.pk} {one.service_id}".encode()), default=None)


def clauses_in(versions: Sequence[int], phrase: str = "") -> Iterator[Cited]:
    """Give those whose own sentence has every word of the phrase, or a word that starts so."""
    wanted = words(phrase)
    for version in PolicyVersion.objects.filter(pk__in=versions).order_by("policy"):
        document = version.segmentation().document()
        for sentence in Contract((document,)).sentences:
            own = f" {' '.join(words(sentence.text))}" if wanted else ""
            if not sentence.is_heading and all(f" {word}" in own for word in wanted):
                yield Cited(version.pk, sentence.start, clause_of(document, sentence).text)


@transaction.atomic
def record_draw(trend: Trend, questions: Sequence[Question], size: int) -> tuple[Sample, int]:
    """Return the sample, and how many of the questions it did not have."""
    sample, _ = Sample.objects.get_or_create(dataset=trend.dataset, subject=trend.subject, line=trend.title)
    _lock(sample.pk)
    sample.refresh_from_db()
    sample.sizes = sorted({*sample.sizes, size})
    sample.save(update_fields=["sizes"])
    had = set(sample.questions.values_list("service", "key"))
    new = [one for one in questions if (one.service_id, one.key) not in had]
    draw = (sample.questions.aggregate(last=Max("draw"))["last"] or 0) + 1
    for question in new:
        question.sample, question.draw = sample, draw
    Question.objects.bulk_create(new)
    return sample, len(new)


@transaction.atomic
def name_checkers(sample: Sample, users: Sequence[User]) -> Sample:
    sample.checkers.set(users)
    return sample


def answer(
    question: Question, verdict: bool | None, place: tuple[int, int] | None, *, revision: int, user: User
) -> Question:
    """None takes the verdict back. A yes needs the version and start of its clause. `revision` is the one seen."""
    cited = _cited(question, place) if verdict else None
    others = Question.objects.filter(sample=question.sample_id, service=question.service_id).exclude(pk=question.pk)
    also = {one.pk: same for one in others.defer("nearest") if cited and (same := _same_in(one, cited))}
    with transaction.atomic():
        _lock(question.sample_id)
        if not (now := Question.objects.filter(pk=question.pk).first()):
            raise BadInput("This question has been deleted, with its policy.")
        if (now.verdict, now.cited_version, now.cited_start) == (verdict, *(cited[:2] if cited else (None, None))):
            return now
        if now.revision != revision:
            raise Stale("Nothing was saved, because this question was answered elsewhere in the meantime.")
        others.filter(carried=question).update(**UNANSWERED, revision=F("revision") + 1)
        _record(Question.objects.filter(pk=question.pk), verdict, cited, user, None)
        for pk, same in also.items():
            _record(others.filter(pk=pk, verdict=None), True, same, user, question)
        if not question.sample.questions.filter(verdict=None).exists():
            _update_trends(question.sample, user)
    return Question.objects.get(pk=question.pk)


def contradicting(question: Question) -> Question | None:
    """Return a no for another date on which the service had the very clause that this question's yes cites."""
    if question.cited_version is None or question.cited_start is None:
        return None
    cited = Cited(question.cited_version, question.cited_start, question.quote)
    denied = Question.objects.filter(sample=question.sample_id, service=question.service_id, verdict=False)
    return next((one for one in denied.defer("nearest") if _same_in(one, cited)), None)


def _record(
    rows: QuerySet[Question], verdict: bool | None, cited: Cited | None, user: User, carried: Question | None
) -> None:
    fields: dict[str, object] = dict(UNANSWERED)
    if verdict is not None:
        fields |= {"verdict": verdict, "author": user, "decided": timezone.now(), "carried": carried}
    if cited:
        fields |= {"cited_version": cited.version, "cited_start": cited.start, "quote": cited.quote}
    rows.update(**fields, revision=F("revision") + 1)


def _cited(question: Question, place: tuple[int, int] | None) -> Cited:
    if place is None:
        raise BadInput("A yes needs the clause that says so. Choose one.")
    if place[0] not in question.versions:
        raise BadInput(f"The question is not about version {place[0]}. Cite one of its own.")
    if cited := next((one for one in clauses_in(place[:1]) if one.start == place[1]), None):
        return cited
    raise BadInput(f"No clause starts at {place[1]}. Give the start of a sentence that is no heading.")


def _same_in(question: Question, cited: Cited) -> Cited | None:
    if cited.version in question.versions:
        return cited
    policy = PolicyVersion.objects.filter(pk=cited.version).values("policy")
    own = PolicyVersion.objects.filter(pk__in=question.versions, policy__in=policy).values_list("pk", flat=True)
    wording = wording_of(cited.quote)
    return next((one for one in clauses_in(list(own)) if wording_of(one.quote) == wording), None)


def _lock(sample: int) -> None:
    list(Sample.objects.select_for_update().filter(pk=sample).values("pk"))


def _update_trends(sample: Sample, user: User) -> None:
    if not sample.dataset.unfinished:
        for trend in sample.dataset.trends.filter(subject=sample.subject, title=sample.line).defer("results_json"):
            submit_measuring(trend, user=user)
