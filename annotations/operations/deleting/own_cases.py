from django.db.models import QuerySet

from annotations.jobs.actions import cancel
from annotations.jobs.models import Job
from annotations.operations.deleting.preview import Deletion, Dependents, counted, erase, named
from annotations.own_cases.models import OwnCase
from annotations.own_cases.tasks import Learn
from annotations.trends.models import Question, Sample, Trend, own_subject


def _preview(case: OwnCase) -> Dependents:
    decisions = counted(decision=case.candidates.exclude(accepted=None))
    verdicts = counted(verdict=Question.objects.filter(sample__in=_samples(case)).exclude(verdict=None))
    trends = named(
        "Its prevalence in", Trend.objects.filter(own_case=case).values_list("dataset__collection__name", flat=True)
    )
    return Dependents(
        lost=["Its line, its examples and its detector", *decisions, *verdicts, *trends], kept=["The policies"]
    )


def _remove(case: OwnCase) -> None:
    for job in Job.objects.unfinished().of(Learn, case=case):
        cancel(job)
    erase(_samples(case))
    case.delete()


def _samples(case: OwnCase) -> QuerySet[Sample]:
    return Sample.objects.filter(subject=own_subject(case).key)


OWN_CASE = Deletion("case", OwnCase.objects.all(), _preview, _remove, "own_cases:list")
