from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotations.accounts.access import admins_only, user_of
from annotations.rest.resources import attachment
from annotations.trends import actions
from annotations.trends.forms import DrawForm, TrendForm, checked
from annotations.trends.models import Trend, TrendFile
from annotations.trends.points import Point
from annotations.trends.population import is_stale, sample_of
from annotations.trends.verdicts import next_size
from summarizers.errors import BadInput
from summarizers.reports.files import FILES
from summarizers.reports.html import to_html
from summarizers.trends.report import prevalence_report
from summarizers.trends.results import Row

DOWNLOADS = {"prevalence.csv": "A row for each case, period and group"} | FILES


@require_safe
@admins_only
def trends(request: HttpRequest) -> HttpResponse:
    listed = Trend.objects.select_related("dataset__collection", "job").defer("results_json")
    return render(request, "trends/list.html", {"page": Paginator(listed, 30).get_page(request.GET.get("page"))})


@admins_only
def new(request: HttpRequest) -> HttpResponse:
    form = TrendForm(request.POST, request.FILES) if request.method == "POST" else TrendForm(initial=request.GET.dict())
    if form.is_valid():
        try:
            trend = form.ask()
            if is_stale(trend):
                actions.submit_measuring(trend, user=user_of(request))
            return redirect(trend)
        except BadInput as error:
            form.add_error(None, str(error))
    return render(request, "trends/new.html", {"form": form})


@require_safe
@admins_only
def trend(request: HttpRequest, pk: int) -> HttpResponse:
    trend = get_object_or_404(Trend.objects.select_related("dataset__collection", "job"), pk=pk)
    context: dict[str, Any] = {"trend": trend, "sample": sample_of(trend), "is_stale": is_stale(trend)}
    if results := trend.results:
        names = trend.files.values_list("name", flat=True)
        addresses = {name: reverse("trends:file", args=[pk, name]) for name in names}
        size = next_size(context["sample"], results.rows)
        context |= {"html": to_html(prevalence_report(results, partial(_behind, pk)), addresses), "size": size}
    return render(request, "trends/trend.html", context | {"downloads": DOWNLOADS})


def _behind(pk: int, row: Row) -> str:
    query = {"case": row.case, "period": row.period} | ({"group": row.group} if row.group else {})
    return f"{reverse('trends:point', args=[pk])}?{urlencode(query)}"


@require_POST
@admins_only
def update(request: HttpRequest, pk: int) -> HttpResponse:
    trend, size = get_object_or_404(Trend, pk=pk), checked(DrawForm(request.POST))["size"]
    actions.submit_measuring(trend, size=size or 0, user=user_of(request))
    return redirect(trend)


@require_POST
@admins_only
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    actions.delete_trend(get_object_or_404(Trend, pk=pk))
    messages.success(request, "The figures have been deleted. Any verdicts stay, for when you measure that case again.")
    return redirect("trends:list")


@require_safe
@admins_only
def file(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    stored = get_object_or_404(TrendFile, trend=pk, name=name.replace("\0", ""))
    return attachment(f"trend-{pk}-{stored.name}", bytes(stored.content))


@require_safe
@admins_only
def point(request: HttpRequest, pk: int) -> HttpResponse:
    trend = get_object_or_404(Trend, pk=pk)
    asked = {name: request.GET.get(name, "") for name in ("period", "case", "group")}
    point = Point(trend, **asked)
    page = Paginator(point.members, 40).get_page(request.GET.get("page"))
    context = {"trend": trend, "point": point, "page": page, "rows": list(map(point.behind, page))}
    return render(request, "trends/point.html", context | asked)
