"""A trend's population is its dataset's services, at each of its periods. They are read a few hundred at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from annotations.corpus.models import PolicyVersion, Service
from annotations.datasets.models import Dataset, Reason
from annotations.trends.models import Course, Finding, Sample, Scan, Trend
from annotations.trends.scans import policies_in, scan_of
from summarizers.errors import BadInput
from summarizers.trends.counting import Mask, rank_of
from summarizers.trends.periods import UNDATED, Period, periods_of

SERVICES_AT_ONCE = 200


class Member(NamedTuple):
    """`read` says in which periods each of its policies counts, by the policy's id."""

    pk: int
    name: str
    rank: bytes
    group: str | None
    read: dict[int, Mask]

    @property
    def present(self) -> Mask:
        return np.logical_or.reduce(list(self.read.values()))


def scan_for(trend: Trend) -> Scan:
    source = trend.own_case or trend.classifier or trend.model
    assert source is not None
    return scan_of(source)


def sample_of(trend: Trend) -> Sample | None:
    return Sample.objects.filter(dataset=trend.dataset_id, subject=trend.subject, line=trend.title).first()


def state_of(trend: Trend, scan: Scan) -> str:
    """It changes with whatever could change the figures."""
    sample = sample_of(trend)
    revisions = [sample.sizes, *sample.questions.values_list("pk", "revision")] if sample else []
    return f"{trend.dataset.state} {scan.signature} {sha256(repr(revisions).encode()).hexdigest()}"


def is_stale(trend: Trend) -> bool:
    return trend.state != state_of(trend, scan_for(trend))


def check_is_whole(dataset: Dataset) -> None:
    if dataset.unfinished:
        raise BadInput(f"Only part of {dataset} has been imported. Let its import finish, or run it again.")


def periods_for(trend: Trend) -> list[Period]:
    if trend.by == UNDATED:
        return [Period(UNDATED, timezone.now())]
    versions = PolicyVersion.objects.filter(policy__service__collection=trend.dataset.collection_id)
    first, last = versions.aggregate(Min("created"), Max("created")).values()
    if first is None:
        raise BadInput(f"{trend.dataset} has no policies. Import some first.")
    last = max(last, trend.dataset.set_aside.filter(reason=Reason.REMOVED).aggregate(at=Max("date"))["at"] or last)
    if (first := max(first, datetime.combine(trend.since or first.date(), time(), UTC))) > last:
        raise BadInput(f"{trend.dataset} ends on {last:%Y-%m-%d}, before {trend.since}. Choose an earlier date.")
    return periods_of(first, last, trend.by)


class Population:
    def __init__(self, trend: Trend, scan: Scan, periods: Sequence[Period]) -> None:
        self.periods, self._trend, self._scan = periods, trend, scan
        self._moments = np.array([period.moment.timestamp() for period in periods])
        self.policies = policies_in(trend.dataset)
        if trend.documents:
            self.policies = self.policies.filter(title__in=trend.documents)

    def members(self) -> Iterator[list[Member]]:
        """Give some at a time. A service that the model could never read is left out."""
        services, name = Service.objects.filter(collection=self._trend.dataset.collection_id), str(self._trend.dataset)
        last = 0
        while some := list(
            services.filter(pk__gt=last).order_by("pk").values_list("pk", "key", "name")[:SERVICES_AT_ONCE]
        ):
            read: dict[int, dict[int, Mask]] = defaultdict(dict)
            courses = self._courses_of([pk for pk, _, _ in some])
            for service, policy, spans in courses.values_list("policy__service", "policy", "read"):
                if spans:
                    read[service][policy] = np.logical_or.reduce([self._during(*span) for span in spans])
            groups, last = self._trend.groups, some[-1][0]
            yield [
                Member(pk, title, rank_of(name, key), groups.get(key), read[pk])
                for pk, key, title in some
                if pk in read
            ]

    def subjects_of(self, members: Sequence[Member], only: str = "") -> dict[int, dict[str, Mask]]:
        """Return the periods in which each service has each subject, by the service's id."""
        findings = Finding.objects.filter(course__in=self._courses_of([one.pk for one in members]))
        findings = findings.filter(subject=only) if only else findings
        has: dict[int, dict[str, Mask]] = defaultdict(dict)
        rows = findings.values_list("course__policy__service", "subject", "since", "until")
        for service, subject, since, until in rows.iterator():
            mask = self._during(since.timestamp(), until.timestamp() if until else None)
            has[service][subject] = has[service][subject] | mask if subject in has[service] else mask
        return has

    def texts_of(self, member: Member) -> dict[int, tuple[str, list[int]]]:
        """Return the key of a service's wording and its versions' ids, by the number of each period that it is in."""
        versions = PolicyVersion.objects.filter(policy__in=member.read).newest_first()
        if self._trend.by == UNDATED:
            versions = versions.filter(pk__in=self.policies.filter(pk__in=member.read).values("current"))
        own: dict[int, list[tuple[Any, ...]]] = defaultdict(list)
        for policy, *rest in versions.values_list("policy", "created", "pk", "recording__wording", "sha256"):
            own[policy].append(tuple(rest))
        texts = {}
        for number in np.flatnonzero(member.present).tolist():
            moment, read = self.periods[number].moment, (pk for pk, mask in sorted(member.read.items()) if mask[number])
            standing = [next(one for one in own[pk] if one[0] <= moment) for pk in read]
            wordings = sorted(wording or text for _, _, wording, text in standing)
            texts[number] = sha256(" ".join(wordings).encode()).hexdigest(), [pk for _, pk, _, _ in standing]
        return texts

    def counts(self, member: Member) -> bool:
        return not self._trend.panel or bool(member.present.all())

    def _courses_of(self, services: Sequence[int]) -> QuerySet[Course]:
        courses = Course.objects.filter(scan=self._scan, policy__service__in=services, policy__current__isnull=False)
        return courses.filter(policy__title__in=self._trend.documents) if self._trend.documents else courses

    def _during(self, since: float, until: float | None) -> Mask:
        return (self._moments >= since) & (self._moments < (until or np.inf))
