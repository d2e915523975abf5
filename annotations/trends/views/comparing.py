from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotations.accounts.access import user_of
from annotations.corpus.models import Service
from annotations.trends import actions, comparing
from annotations.trends.forms import ComparisonForm, checked
from annotations.trends.scans import reader_scans
from summarizers.errors import BadInput

MOST_SIDE_BY_SIDE, OFFERED = 12, 20


@require_safe
def compare(request: HttpRequest) -> HttpResponse:
    form, user = ComparisonForm(request.GET), user_of(request)
    asked, chosen = checked(form), _chosen(request)
    services = sorted(chosen, key=lambda one: request.GET.getlist("service").index(str(one.pk)))
    offered = comparing.comparable(user).exclude(pk__in=chosen).filter(name__icontains=asked["q"])
    job = actions.submit_scoring(services=services, user=user) if services else None
    context: dict[str, Any] = {"form": form, "services": services, "job": job}
    if len(services) < MOST_SIDE_BY_SIDE and (asked["q"] or len(services) < 2):
        context["offered"] = offered.order_by(Lower("name"), "pk")[:OFFERED]
    if services and not job:
        columns = comparing.columns_of(services, scans := reader_scans(), asked["on"])
        cases = (case for case in comparing.cases_of(scans) if any(case.key in one.findings for one in columns))
        rows = [(case, [(one.findings.get(case.key), case.key in one.read) for one in columns]) for case in cases]
        context |= {"columns": columns, "rows": rows}
    return render(request, "trends/compare.html", context)


@require_safe
def table(request: HttpRequest) -> HttpResponseBase:
    """It is of the services that are named, or for an admin of a whole dataset."""
    asked, user, services = checked(ComparisonForm(request.GET)), user_of(request), _chosen(request)
    if dataset := asked["dataset"]:
        if not user.is_staff:
            raise PermissionDenied
        services = comparing.services_of(dataset)
    elif not services:
        raise BadInput("There is nothing to export. Choose some services first.")
    if job := actions.submit_scoring(dataset, [] if dataset else list(services), user=user):
        messages.info(request, "The policies must be scored first. When that is done, export the table again.")
        return redirect(job)
    return comparing.download(services, asked["on"], asked["format"] or "csv")


def _chosen(request: HttpRequest) -> QuerySet[Service]:
    ids = {one for one in request.GET.getlist("service") if one.isascii() and one.isdigit() and one[0] != "0"}
    if len(ids) > MOST_SIDE_BY_SIDE:
        raise BadInput(f"At most {MOST_SIDE_BY_SIDE} services fit side by side. For more, export a dataset's table.")
    return comparing.comparable(user_of(request)).filter(pk__in=[one for one in ids if len(one) < 19])
