"""A comparison has each service's clause of each case, now or on a date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.accounts.models import User
from annotations.corpus.models import Service
from annotations.datasets.models import Dataset
from annotations.inference.withholding import RULES
from annotations.trends.models import Course, Finding, Scan
from annotations.trends.population import check_is_whole
from annotations.trends.scans import policies_in, policies_in_force, reader_scans
from summarizers.errors import BadInput
from summarizers.exports.writers import json_lines
from summarizers.io.tables import write_csv
from summarizers.trends.findings import Subject
from summarizers.types import CLASSES

SERVICES_AT_ONCE = 100
LATEST = date(9000, 1, 1)
FORMATS = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}


class Column(NamedTuple):
    """It has a service's `findings` by subject. It says nothing of a subject unless it was `read` for it.

    One that `is_undated` is of a dataset that is no history, and is shown as it was imported.
    """

    service: Service
    documents: list[str]
    read: set[str]
    findings: dict[str, Finding]
    is_undated: bool


def end_of(day: date | None) -> datetime:
    return datetime.combine(min(day or LATEST, LATEST), time.max, UTC)


def standing(findings: QuerySet[Finding], moment: datetime) -> QuerySet[Finding]:
    return findings.filter(Q(until=None) | Q(until__gt=moment), since__lte=moment)


def cases_of(scans: Sequence[Scan]) -> list[Subject]:
    """The worst come first, and the good ones before the neutral."""
    order = {name: at for at, name in enumerate(("blocker", "bad", "good", "neutral"))}
    cases = (subject for scan in scans for subject in scan.subjects.values() if subject.is_case)
    return sorted(cases, key=lambda case: (order.get(case.classification, len(order)), case.topic, case.line))


def columns_of(services: Sequence[Service], scans: Sequence[Scan], day: date | None) -> list[Column]:
    fixed = set(_undated(Service.objects.filter(pk__in=[one.pk for one in services])).values_list("pk", flat=True))
    columns = {service.pk: Column(service, [], set(), {}, service.pk in fixed) for service in services}
    courses = Course.objects.filter(scan__in=scans, policy__service__in=columns, policy__current__isnull=False)
    subjects, owners = {scan.pk: scan.subjects for scan in scans}, defaultdict[date, dict[int, Column]](dict)
    for pk, scan, service, title, read in courses.values_list("pk", "scan", "policy__service", "policy__title", "read"):
        moment = end_of(None if service in fixed else day)
        if any(since <= moment.timestamp() < (until or float("inf")) for since, until in read):
            owners[moment.date()][pk] = column = columns[service]
            column.read.update(subjects[scan])
            column.documents[:] = sorted({*column.documents, title})
    for on, own in owners.items():
        for finding in standing(Finding.objects.filter(course__in=own), end_of(on)).order_by("course__policy", "pk"):
            findings = own[finding.course_id].findings
            findings[finding.subject] = max(findings.get(finding.subject, finding), finding, key=_severity)
    return list(columns.values())


def _undated(services: QuerySet[Service]) -> QuerySet[Service]:
    return services.filter(collection__dataset__is_history=False)


def check_is_dated(services: QuerySet[Service], day: date | None) -> None:
    """An export would pass their one text off as what they said on the day."""
    if day and (one := _undated(services).first()):
        raise BadInput(f"{one} is in {one.collection}, which is not a history and has no dates. Leave out the date.")


def _severity(finding: Finding) -> int:
    return CLASSES.index(finding.classification) if finding.classification in CLASSES else 0


def record_of(column: Column, case: Subject) -> dict[str, Any]:
    found = column.findings.get(case.key)
    place = {name: found and getattr(found, name) for name in ("line", "classification", "quote", "start", "end")}
    return {
        "service": column.service.name,
        "case": case.key,
        "found": bool(found) if case.key in column.read else None,
        "version": found and found.version_id,
        **place,
    }


def table_of(services: QuerySet[Service], scans: Sequence[Scan], day: date | None, form: str) -> Iterator[bytes]:
    """CSV has a row for each service, and JSON Lines a line for each service and case, with its clause."""
    cases = cases_of(scans)
    if form == "csv":
        yield write_csv([["service", "documents", *(case.key for case in cases)]])
    remaining = iter(list(services.order_by("key", "pk").values_list("pk", flat=True)))
    while ids := list(islice(remaining, SERVICES_AT_ONCE)):
        some = Service.objects.in_bulk(ids)
        columns = columns_of([some[pk] for pk in ids if pk in some], scans, day)
        if form == "csv":
            yield write_csv(_row(column, cases) for column in columns)
        else:
            yield from (json_lines(record_of(column, case) for case in cases) for column in columns)


def _row(column: Column, cases: Sequence[Subject]) -> list[object]:
    marks = (int(case.key in column.findings) if case.key in column.read else "" for case in cases)
    return [column.service.name, "; ".join(column.documents), *marks]


def comparable(user: User) -> QuerySet[Service]:
    services = Service.objects.published().filter(Exists(policies_in_force().filter(service=OuterRef("pk"))))
    for rule in RULES:
        services = services.exclude(pk__in=rule(user))
    return services.select_related("collection")


def services_of(dataset: Dataset) -> QuerySet[Service]:
    check_is_whole(dataset)
    return Service.objects.filter(pk__in=policies_in(dataset).values("service"))


def download(services: QuerySet[Service], day: date | None, form: str) -> StreamingHttpResponse:
    check_is_dated(services, day)
    name = f"services-by-cases{f'-{day}' * bool(day)}.{form}"
    headers = {"Content-Disposition": str(content_disposition_header(as_attachment=True, filename=name))}
    return StreamingHttpResponse(table_of(services, reader_scans(), day, form), FORMATS[form], headers=headers)
