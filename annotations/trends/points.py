"""A point of a trend leads to its services, each with the model's clause and any verdict."""

from typing import NamedTuple

from annotations.trends.comparing import standing
from annotations.trends.models import Finding, Question, Trend
from annotations.trends.population import Member, Population, periods_for, sample_of, scan_for, state_of
from summarizers.errors import BadInput, unknown


class Behind(NamedTuple):
    service: int
    name: str
    finding: Finding | None
    question: Question | None


class Point:
    """`members` are its services, by name, with those in which the model found the case first."""

    def __init__(self, trend: Trend, period: str, case: str = "", group: str = "") -> None:
        self._scan, self._trend = scan_for(trend), trend
        if (trend.state.split()[:2]) != state_of(trend, self._scan).split()[:2]:
            raise BadInput(
                "The dataset or the model has changed since these figures were worked out. Update them first."
            )
        periods = periods_for(trend)
        if period not in (names := [one.name for one in periods]):
            raise unknown("period", period, names)
        if (case := case or trend.subject) not in (cases := trend.subjects_in(self._scan)):
            raise unknown("case", case, cases)
        if group and group not in trend.groups.values():
            raise unknown("group", group, sorted(set(trend.groups.values())))
        self.subject, self._number = cases[case], names.index(period)
        self._population, marked = Population(trend, self._scan, periods), []
        for some in self._population.members():
            own = [one for one in some if self._has(one, group)]
            has = self._population.subjects_of(own, case)
            marked += [(not (has[one.pk] and has[one.pk][case][self._number]), one) for one in own]
        self.found = sum(not lacks for lacks, _ in marked)
        self.members = [one for _, one in sorted(marked, key=lambda pair: (pair[0], pair[1].name.casefold()))]

    def behind(self, member: Member) -> Behind:
        findings = Finding.objects.filter(
            course__scan=self._scan, course__policy__in=member.read, subject=self.subject.key
        )
        moment, sample = self._population.periods[self._number].moment, sample_of(self._trend)
        questions = sample.questions.filter(service=member.pk).exclude(verdict=None) if sample else None
        question = (
            questions.filter(key=self._population.texts_of(member)[self._number][0]).first() if questions else None
        )
        finding = standing(findings, moment).select_related("course__policy").order_by("since", "pk").first()
        return Behind(member.pk, member.name, finding, question)

    def _has(self, member: Member, group: str) -> bool:
        return bool(self._population.counts(member) and member.present[self._number] and group in ("", member.group))
