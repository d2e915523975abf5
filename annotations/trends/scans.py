"""This module says which scan serves a model, and which policies it has yet to read."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha256

from django.db.models import CharField, Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Coalesce, Concat

from annotations.corpus.models import PUBLISHED, Policy, PolicyVersion
from annotations.datasets.models import Dataset, Reason, SetAside
from annotations.inference.actions import reader_model
from annotations.inference.models import PracticeModel, RiskModel
from annotations.own_cases.finding import Finder
from annotations.own_cases.models import OwnCase
from annotations.trends.models import Course, Scan
from summarizers.systems.risk.shipped.claims import RULES
from summarizers.systems.risk.shipped.lines import CATALOGUE

# Raise this when a change to the code would change a finding. Policies are then scanned again.
METHOD = 1

Source = RiskModel | PracticeModel | OwnCase


def field_of(source: Source) -> str:
    return "model" if isinstance(source, RiskModel) else "own_case" if isinstance(source, OwnCase) else "classifier"


def scan_of(source: Source) -> Scan:
    if isinstance(source, OwnCase):
        finder = Finder(source)
        decisions = [sorted(keys) for keys in (finder.accepted, *finder.known)]
        parts: list[object] = [finder.round and finder.round.sha256, source.classification, decisions]
    else:
        parts = [source.sha256, _rules()]
    field = field_of(source)
    signature = sha256(repr([METHOD, field, source.pk, parts]).encode()).hexdigest()
    return Scan.objects.get_or_create(signature=signature, defaults={field: source})[0]


def reader_scans() -> list[Scan]:
    """Return those of the reader's model, and of each own case that is switched on."""
    return [scan_of(reader_model()), *map(scan_of, OwnCase.objects.exclude(shown=None))]


def policies_in_force() -> QuerySet[Policy]:
    return Policy.objects.filter(PUBLISHED).exclude(current=None)


def policies_in(dataset: Dataset | None = None, services: Sequence[int] | None = None) -> QuerySet[Policy]:
    """Given neither, return those whose versions have dates: histories, and policies that were added by hand."""
    policies = policies_in_force()
    if dataset:
        return policies.filter(service__collection=dataset.collection_id)
    if services is not None:
        return policies.filter(service__in=services)
    earlier = PolicyVersion.objects.filter(policy=OuterRef("pk")).exclude(pk=OuterRef("current"))
    return policies.filter(
        Q(service__collection=None) | Q(service__collection__dataset__is_history=True), Exists(earlier)
    )


def unscanned(scan: Scan, policies: QuerySet[Policy]) -> QuerySet[Policy]:
    """Each has the `stamp` that its course will get."""
    versions = PolicyVersion.objects.filter(policy=OuterRef("pk")).order_by().values("policy")
    removals = SetAside.objects.filter(
        dataset=OuterRef("service__collection__dataset"),
        service_key=OuterRef("service__key"),
        policy_key=OuterRef("key"),
        reason=Reason.REMOVED,
    )
    figures: list[Combinable | str] = [
        Subquery(versions.annotate(figure=Count("pk")).values("figure")),
        Subquery(versions.annotate(figure=Max("pk")).values("figure")),
        Coalesce(Subquery(removals.order_by().values("dataset").annotate(figure=Count("pk")).values("figure")), 0),
        "current",
        "service",
    ]
    stamp = Concat(
        *(part for one in figures for part in (Cast(one, CharField()), Value(" "))), output_field=CharField()
    )
    courses = Course.objects.filter(scan=scan, policy=OuterRef("pk"), stamp=OuterRef("stamp"))
    return policies.annotate(stamp=stamp).exclude(Exists(courses))


def is_scanned(scans: Sequence[Scan], policies: QuerySet[Policy]) -> bool:
    return not any(unscanned(scan, policies).exists() for scan in scans)


@cache
def _rules() -> str:
    return sha256(RULES.read_bytes() + CATALOGUE.read_bytes()).hexdigest()
