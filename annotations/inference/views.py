from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.accounts.access import admins_only, user_of
from annotations.corpus.models import PolicyVersion, Segmentation, Service
from annotations.corpus.queries import current_segmentations
from annotations.inference import actions, queries
from annotations.inference.models import RiskModel
from annotations.inference.reader import View, reader_context


def read_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(PolicyVersion.objects.published().select_related("policy__service__collection"), pk=pk)
    return _read(request, version.policy.service, [version.segmentations.latest("id")], {"version": version})


def read_service(request: HttpRequest, pk: int) -> HttpResponse:
    service = get_object_or_404(Service.objects.published().select_related("collection"), pk=pk)
    if contract := current_segmentations([service]).get(service.pk):
        return _read(request, service, contract, {})
    raise Http404


def _read(
    request: HttpRequest, service: Service, contract: Sequence[Segmentation], extra: dict[str, Any]
) -> HttpResponse:
    name = request.GET.get("model", "")
    others = queries.trained_names()
    model = actions.model_named(name) if name in others else actions.default_model()
    scores = queries.reader_scores(model, contract)
    job = None if scores else actions.submit_scoring(model, contract, user_of(request))
    context = reader_context(contract, model, scores, View.of(request.GET))
    return render(
        request, "inference/reader.html", {**context, **extra, "service": service, "job": job, "other_models": others}
    )


@admins_only
def models(request: HttpRequest) -> HttpResponse:
    return render(request, "inference/models.html", {"models": [actions.default_model(), *queries.trained_models()]})


@admins_only
def model(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "inference/model.html", {"model": get_object_or_404(RiskModel, pk=pk)})
