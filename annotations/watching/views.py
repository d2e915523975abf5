from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import admins_only, user_of
from annotations.datasets.models import Dataset
from annotations.watching import actions
from annotations.watching.forms import IntervalForm, WatchForm
from annotations.watching.models import MOST_HOURS, Watch
from annotations.watching.queries import listed_watches
from summarizers.errors import BadInput

ROWS = 50


@admins_only
def watches(request: HttpRequest) -> HttpResponse:
    page = Paginator(listed_watches().order_by("-failures", "-pk"), ROWS).get_page(request.GET.get("page"))
    return render(request, "watching/list.html", {"page": page})


@admins_only
def new(request: HttpRequest) -> HttpResponse:
    form = WatchForm(request.POST) if request.method == "POST" else WatchForm(initial=request.GET.dict())
    if form.is_valid():
        try:
            return redirect(actions.watch_address(**form.cleaned_data))
        except BadInput as error:
            form.add_error(None, str(error))
    return render(request, "watching/new.html", {"form": form})


@admins_only
def watch(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(listed_watches(), pk=pk)
    checks = found.checks.select_related("import_job").order_by("-pk")
    context = {
        "watch": found,
        "dataset": Dataset.objects.filter(collection__name=found.dataset).first(),
        "form": IntervalForm(initial={"hours": found.hours, "was": found.hours}),
        "page": Paginator(checks, ROWS).get_page(request.GET.get("page")),
    }
    return render(request, "watching/watch.html", context)


@require_POST
@admins_only
def check(request: HttpRequest, pk: int) -> HttpResponse:
    actions.start_check(found := get_object_or_404(Watch, pk=pk), user_of(request))
    return redirect(found)


@require_POST
@admins_only
def pause(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(actions.change(get_object_or_404(Watch, pk=pk), paused="resume" not in request.POST))


@require_POST
@admins_only
def interval(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Watch, pk=pk)
    if not (form := IntervalForm(request.POST)).is_valid():
        raise BadInput(f"The time between checks is from 1 to {MOST_HOURS:,} hours.")
    return redirect(actions.change(found, **form.cleaned_data))


@require_POST
@admins_only
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    actions.stop(found := get_object_or_404(Watch, pk=pk))
    messages.success(request, f"{found} is no longer watched.")
    return redirect("watching:list")
