"""The reader."""

from collections.abc import Sequence

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from annotations.accounts.access import user_of
from annotations.corpus.models import PolicyVersion, Segmentation, Service
from annotations.corpus.queries import current_segmentations
from annotations.inference import actions, queries
from annotations.inference.printing import summaries_page
from annotations.inference.reader import Reader, View
from summarizers.catalog import DEFAULT
from summarizers.text.names import key_of


def read_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(PolicyVersion.objects.published().select_related("policy__service__collection"), pk=pk)
    return _read(request, version.policy.service, [version.segmentation()], version)


def read_service(request: HttpRequest, pk: int) -> HttpResponse:
    service = get_object_or_404(Service.objects.published().select_related("collection"), pk=pk)
    if contract := current_segmentations([service]).get(service.pk):
        return _read(request, service, contract, None)
    raise Http404


def _read(
    request: HttpRequest, service: Service, contract: Sequence[Segmentation], version: PolicyVersion | None
) -> HttpResponse:
    name, names = request.GET.get("model", ""), [DEFAULT, *queries.trained_names()]
    model = actions.model_named(name) if name in names else actions.reader_model()
    reader = Reader(contract, model, queries.reader_scores(model, contract), View.of(request.GET))
    if reader.scores and "export" in request.GET:
        title = f"{service}: {version.policy}" if version and version.policy.title != service.name else service.name
        topic = f" on {reader.view.topic}" if reader.view.topic in reader.topics else ""
        about = f"{len(reader.chosen)} sentences{topic}"
        disposition = content_disposition_header(as_attachment=True, filename=f"{key_of(title)}-summary.html")
        return HttpResponse(
            summaries_page([reader.printed(title)], model.name, about),
            headers={"Content-Disposition": str(disposition)},
        )
    job = None if reader.scores else actions.submit_scoring(model, contract, user_of(request))
    context = {**reader.context(), "version": version, "service": service, "job": job, "model_names": names}
    return render(request, "inference/reader.html", context)
