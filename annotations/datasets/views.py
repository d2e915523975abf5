from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import admins_only, user_of
from annotations.datasets import actions, queries
from annotations.datasets.models import Snapshot
from annotations.datasets.tasks import LockTestSplit, TakeSnapshot
from annotations.jobs.models import Job
from annotations.labels.queries import placements_in

TEST_SHARE = 0.2


@admins_only
def datasets(request: HttpRequest) -> HttpResponse:
    listed = queries.all_datasets().select_related("snapshot").defer("snapshot__cases")
    rows = [(dataset, dataset.current_snapshot) for dataset in listed]
    return render(request, "datasets/list.html", {"rows": rows})


@admins_only
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(queries.all_datasets(), pk=pk)
    tallies, last = queries.alignment_tallies(dataset), dataset.snapshot
    context = {
        "dataset": dataset,
        "tallies": tallies,
        "current": dataset.current_snapshot,
        "is_labelled": any(tally.points for tally in tallies)
        or bool(last and (last.totals.judged or last.totals.references)),
        "points": sum(tally.points for tally in tallies),
        "risky": sum(tally.risky for tally in tallies),
        "snapshots": dataset.snapshots.defer("cases"),
        "page": Paginator(dataset.set_aside.all(), 25).get_page(request.GET.get("page")),
        "snapshot_job": Job.objects.unfinished().of(TakeSnapshot, LockTestSplit, dataset=dataset).first(),
    }
    return render(request, "datasets/dataset.html", context)


@require_POST
@admins_only
def take_snapshot(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(queries.all_datasets(), pk=pk)
    actions.submit_snapshot(dataset, user=user_of(request))
    return redirect(dataset)


@require_POST
@admins_only
def lock(request: HttpRequest, pk: int) -> HttpResponse:
    job = actions.submit_lock(get_object_or_404(queries.all_datasets(), pk=pk), TEST_SHARE, user=user_of(request))
    return redirect(f"{job.get_absolute_url()}?follow")


@admins_only
def points(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(queries.all_datasets(), pk=pk)
    placements = placements_in(dataset.collection).select_related("point__service").order_by("id")
    finding, tallies = request.GET.get("finding", ""), queries.alignment_tallies(dataset)
    shown = [tally for tally in tallies if tally.finding == finding] or tallies
    placements = placements.filter(finding__in=[tally.finding for tally in shown])
    page = _page_of(request, placements, 40, sum(tally.points for tally in shown))
    context = {"dataset": dataset, "page": page, "finding": finding, "tallies": tallies}
    return render(request, "datasets/points.html", context)


@admins_only
def snapshot(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot.objects.select_related("dataset__collection"), pk=pk)
    contracts = (
        snapshot.contracts.select_related("service")
        .defer("judgements", "plain", "segments", "spans", "written")
        .order_by("id")  # They were stored in the order of their keys.
    )
    page = _page_of(request, contracts, 100, snapshot.totals.sizes["services"])
    context = {"snapshot": snapshot, "page": page, "has_releases": any(contract.read for contract in page)}
    return render(request, "datasets/snapshot.html", context)


@admins_only
def references(request: HttpRequest, pk: int) -> HttpResponse:
    snapshot = get_object_or_404(Snapshot.objects.select_related("dataset__collection"), pk=pk)
    contracts = snapshot.contracts.filter(references__gt=0).select_related("service").defer("judgements", "spans")
    page = Paginator(contracts.order_by("id"), 20).get_page(request.GET.get("page"))
    rows = [(contract, queries.summarised_items(contract)) for contract in page]
    return render(request, "datasets/references.html", {"snapshot": snapshot, "page": page, "rows": rows})


def _page_of(request: HttpRequest, rows: QuerySet[Any], size: int, count: int) -> Page[Any]:
    paginator = Paginator(rows, size)
    paginator.count = count
    return paginator.get_page(request.GET.get("page"))
