"""Training, inspecting, promoting and exchanging models."""

from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import admins_only, user_of
from annotations.datasets.queries import all_datasets
from annotations.inference import actions, queries
from annotations.inference.forms import ModelFileForm, TrainingForm
from annotations.inference.models import RiskModel
from annotations.jobs import uploads
from annotations.jobs.models import Job
from summarizers.catalog import RISK_MODELS
from summarizers.errors import BadInput
from summarizers.text.names import key_of


@admins_only
def models(request: HttpRequest) -> HttpResponse:
    context = {
        "models": [actions.shipped_model(), *queries.trained_models()],
        "current": actions.reader_model(),
        "jobs": Job.objects.unfinished().filter(kind__in=["train", "import-model"]),
    }
    return render(request, "inference/models.html", context)


@admins_only
def model(request: HttpRequest, pk: int) -> HttpResponse:
    model, current = get_object_or_404(RiskModel, pk=pk), actions.reader_model()
    context = {
        "model": model,
        "current": current,
        "shown": list({model: None, current: None}),
        "datasets": all_datasets(),
    }
    return render(request, "inference/model.html", context)


@admins_only
def train(request: HttpRequest) -> HttpResponse:
    def submit(data: dict) -> Job:
        method = ":".join(filter(None, [data["method"], *data["options"].replace(",", " ").split()]))
        return actions.submit_training(method, data["snapshot"], data["name"], seed=data["seed"], user=user_of(request))

    form = TrainingForm(request.POST or None)
    return _started(form, submit) or render(
        request, "inference/train.html", {"form": form, "methods": RISK_MODELS.values()}
    )


@admins_only
def upload(request: HttpRequest) -> HttpResponse:
    def submit(data: dict) -> Job:
        actions.check_model_name(data["name"])  # Before the file is kept.
        return actions.submit_model_import(uploads.keep(data["file"]), data["name"], user=user_of(request))

    form = ModelFileForm(request.POST, request.FILES) if request.method == "POST" else ModelFileForm()
    return _started(form, submit) or render(request, "inference/upload.html", {"form": form})


@admins_only
def download(request: HttpRequest, pk: int) -> FileResponse:
    model = get_object_or_404(RiskModel, pk=pk)
    return FileResponse(model.file.open("rb"), as_attachment=True, filename=f"{key_of(model.name)}.safetensors")


@require_POST
@admins_only
def promote(request: HttpRequest, pk: int) -> HttpResponse:
    actions.promote(model := get_object_or_404(RiskModel, pk=pk))
    messages.success(request, f"The reader now uses {model}.")
    return redirect(model)


def _started(form: forms.Form, submit: Callable[[dict], Job]) -> HttpResponse | None:
    if form.is_valid():
        try:
            return redirect(f"{submit(form.cleaned_data).get_absolute_url()}?follow")
        except BadInput as error:
            form.add_error(None, str(error))
    return None
