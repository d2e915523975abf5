from dataclasses import replace
from functools import partial
from math import isnan

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.accounts.access import admins_only, user_of
from annotations.datasets.models import FrozenContract
from annotations.datasets.queries import summarised_items
from annotations.experiments import actions, by_service, judging, queries
from annotations.experiments.downloads import download
from annotations.experiments.forms import ExperimentForm
from annotations.experiments.models import Experiment, ReportFile
from annotations.experiments.report import DOWNLOADS, report_of
from annotations.experiments.segments import VERDICTS, classified
from annotations.inference.queries import stored_systems
from annotations.jobs import uploads
from annotations.workbench.models import Task
from summarizers.errors import BadInput
from summarizers.evaluation.presets import DEFAULT_PRESET, PRESETS
from summarizers.evaluation.results import Row
from summarizers.evaluation.tables import style_of
from summarizers.reports.html import to_html
from summarizers.reports.model import spell
from summarizers.systems.reading import NEAREST
from summarizers.systems.system import parse_systems


@admins_only
def experiments(request: HttpRequest) -> HttpResponse:
    listed = Experiment.objects.select_related("job", "dataset__collection")
    return render(request, "experiments/list.html", {"page": Paginator(listed, 20).get_page(request.GET.get("page"))})


@admins_only
def launch(request: HttpRequest) -> HttpResponse:
    preset = PRESETS.get(request.GET.get("preset", ""), PRESETS[DEFAULT_PRESET])
    plan = preset.plan
    if systems := request.GET.get("systems"):
        plan = replace(plan, systems=tuple(parse_systems(systems, stored_systems())))
    form = ExperimentForm(
        request.POST or None, plan, {name: request.GET.get(name) for name in ("dataset", "split", "matcher")}
    )
    if form.is_valid():
        data = form.cleaned_data
        try:
            return redirect(actions.launch(data["dataset"], data["plan"], data["name"], user=user_of(request)))
        except BadInput as error:
            form.add_error(None, str(error))
    return render(request, "experiments/launch.html", {"form": form, "presets": PRESETS.values(), "preset": preset})


@admins_only
def experiment(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment.objects.select_related("job", "dataset__collection", "snapshot"), pk=pk)
    if experiment.results is None:
        return render(request, "experiments/running.html", {"experiment": experiment})
    addresses = {
        name: reverse("experiments:file", args=[pk, name]) for name in experiment.files.values_list("name", flat=True)
    }
    downloads = {name: about for name, about in DOWNLOADS.items() if name in addresses}
    report = report_of(experiment, experiment.results, partial(_behind, pk))
    context = {"experiment": experiment, "html": to_html(report, addresses), "downloads": downloads}
    context |= {"pools": judging.standings(experiment), "can_pool": judging.judgeable(experiment, Task.RISKS)}
    return render(request, "experiments/report.html", context)


@admins_only
def file(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    return download(get_object_or_404(ReportFile, experiment=pk, name=name))


@admins_only
def policies(request: HttpRequest, pk: int) -> HttpResponse:
    experiment, budget = _finished(request, pk)
    measure, measures = request.GET.get("measure", ""), experiment.results.measures if experiment.results else {}
    measure = measure if measure in measures else next(iter(measures))
    systems = by_service.summarizers_of(experiment)
    system = request.GET.get("system", "")
    system = system if system in systems else systems[0]
    page = Paginator(by_service.ranked(experiment, budget, measure, system), 100).get_page(request.GET.get("page"))
    values = {int(contract): own for contract, *own in page}
    names = dict(FrozenContract.objects.filter(pk__in=values).values_list("pk", "service__name"))
    rows = [
        ((pk, names[pk]), [spell(None if isnan(one) else one, style_of(measure)) for one in own])
        for pk, own in values.items()
    ]
    context = {"experiment": experiment, "budget": budget, "measure": measure, "measures": measures, "system": system}
    context |= {"systems": systems, "page": page, "rows": rows, "title": measures[measure]}
    return render(request, "experiments/policies.html", context)


@admins_only
def policy(request: HttpRequest, pk: int, contract: int) -> HttpResponse:
    experiment, budget = _finished(request, pk)
    frozen = get_object_or_404(
        FrozenContract.objects.select_related("service"), snapshot=experiment.snapshot, pk=contract
    )
    reference, columns = queries.side_by_side(experiment, frozen, budget)
    context = {
        "experiment": experiment,
        "budget": budget,
        "contract": frozen,
        "reference": reference,
        "columns": columns,
        "items": summarised_items(frozen),
        "about_nearest": NEAREST,
    }
    return render(request, "experiments/policy.html", context)


@admins_only
def segments(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=pk)
    if not (experiment.results and experiment.plan.classifies and experiment.snapshot and experiment.snapshot.scheme):
        raise Http404
    systems, categories = [system.name for system in experiment.plan.systems], experiment.snapshot.scheme.categories
    system, category, verdict = (
        asked if (asked := request.GET.get(name, "")) in known else known[0]
        for name, known in (("system", systems), ("category", categories), ("verdict", list(VERDICTS)))
    )
    found = list(classified(experiment, system=system, seed=0))
    by_verdict = {name: [one for one in found if one.verdict(category) == name] for name in VERDICTS}
    context = {"experiment": experiment, "systems": systems, "categories": categories, "system": system}
    context |= {
        "category": category,
        "verdict": verdict,
        "page": Paginator(by_verdict[verdict], 40).get_page(request.GET.get("page")),
    }
    verdicts = [(name, title, len(by_verdict[name])) for name, title in VERDICTS.items()]
    return render(request, "experiments/segments.html", context | {"verdicts": verdicts})


@require_POST
@admins_only
def add_scores(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=pk)
    if not (files := request.FILES.getlist("file")):
        raise BadInput("Choose a file of scores.")
    with uploads.kept(files[0]) as source:
        job = actions.submit_scores(experiment, source, user=user_of(request))
    return redirect(f"{job.get_absolute_url()}?follow")


def _behind(pk: int, row: Row) -> str:
    if row.measure:
        query = {"budget": row.budget, "measure": row.measure, "system": row.system}
        return reverse("experiments:policies", args=[pk], query=query)
    if row.category:
        verdict = {"precision": "wrong", "segments": "found"}.get(row.metric, "missed")
        query = {"system": row.system, "category": row.category, "verdict": verdict}
        return reverse("experiments:segments", args=[pk], query=query)
    return ""


def _finished(request: HttpRequest, pk: int) -> tuple[Experiment, str]:
    """The experiment comes with the one of its budgets that was asked for."""
    experiment = get_object_or_404(Experiment, pk=pk)
    if not (experiment.results and experiment.results.budgets):
        raise Http404
    budgets, asked = experiment.results.budgets, request.GET.get("budget", "")
    return experiment, asked if asked in budgets else budgets[0]
