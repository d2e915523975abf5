"""These are the material changes as pages, the feed, the API and the command give them."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotations.accounts.models import User
from annotations.corpus.models import Service
from annotations.datasets.models import Dataset
from annotations.inference.withholding import not_withheld
from annotations.trends.comparing import cases_of
from annotations.trends.models import Change, Finding, Scan
from summarizers.trends.findings import Subject
from summarizers.trends.material import matters

CAUTION = "A model chose these, and it makes mistakes, so read the wording. A date is when the new text was recorded."


class Span(NamedTuple):
    first: Finding
    until: datetime | None


class Timeline(NamedTuple):
    case: Subject
    spans: list[Span]


def material(
    scans: Sequence[Scan],
    user: User | None,
    *,
    dataset: Dataset | None = None,
    service: int | None = None,
    since: date | None = None,
    case: str = "",
) -> QuerySet[Change]:
    """The newest come first."""
    wanted = {
        "service__collection": dataset and dataset.collection_id,
        "service": service,
        "date__gte": since and datetime.combine(since, time(), UTC),
        "subject": case,
    }
    changes = Change.objects.filter(course__scan__in=scans, **{name: one for name, one in wanted.items() if one})
    changes = changes.select_related("service__collection", "course__policy").order_by("-date", "pk")
    return not_withheld(changes, user) if user else changes


def record_of(change: Change) -> dict[str, Any]:
    return {
        "service": change.service.name,
        "document": change.course.policy.title,
        "date": f"{change.date:%Y-%m-%d}",
        "kind": change.kind,
        "case": change.subject or None,
        "before": change.before or None,
        "after": change.after or None,
        "line": change.line or None,
        "classification": change.classification or None,
        "reversal": change.is_reversal,
        "old_version": change.old_id,
        "new_version": change.new_id,
    }


def timelines_of(service: Service, scans: Sequence[Scan]) -> list[Timeline]:
    """Return when the model saw each risk or promise in any of the service's policies."""
    spans: dict[str, list[Span]] = {case.key: [] for case in cases_of(scans) if matters(case)}
    findings = Finding.objects.filter(course__scan__in=scans, course__policy__service=service, subject__in=spans)
    for finding in findings.defer("quote").order_by("since", "pk"):
        own = spans[finding.subject]
        if not own or (own[-1].until and own[-1].until < finding.since):
            own.append(Span(finding, finding.until))
        elif own[-1].until:
            own[-1] = Span(own[-1].first, finding.until and max(finding.until, own[-1].until))
    return [Timeline(case, spans[case.key]) for case in cases_of(scans) if spans.get(case.key)]
