from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import admins_only, user_of
from annotations.articles.models import ArticleSet
from annotations.datasets.queries import snapshots_current_first
from annotations.datasets.tasks import TakeSnapshot
from annotations.inference import actions, queries
from annotations.inference.forms import ModelFileForm, TrainingForm, with_options
from annotations.inference.held_out import held_out_from
from annotations.inference.models import ExternalSystem, RiskModel, StoredModel
from annotations.inference.tasks import ImportModel, Pretrain, ReadOutputs, Train, TrainMatcher
from annotations.jobs import uploads
from annotations.jobs.models import Job
from annotations.jobs.starting import started
from summarizers.io.names import key_of
from summarizers.systems.registry import CLASSIFIER, MATCHER, PRETRAINED, REWRITER, SHIPPED, TRAINABLE, summarizers


@admins_only
def models(request: HttpRequest) -> HttpResponse:
    context = {
        "models": [*map(actions.shipped_model, SHIPPED), *queries.trained_models()],
        "current": actions.reader_model(),
        "practice_models": queries.practice_models().filter(kind__in=(CLASSIFIER, MATCHER)).order_by("kind", "name"),
        "rewriters": queries.practice_models().filter(kind=REWRITER),
        "encoders": queries.practice_models().filter(kind=PRETRAINED),
        "in_reader": [queries.in_the_reader(kind) for kind in (CLASSIFIER, MATCHER)],
        # Asked first, so that a snapshot which ends meanwhile is seen one way or the other.
        "snapshot_job": Job.objects.unfinished().of(TakeSnapshot).first(),
        "categorised": snapshots_current_first().filter(scheme_json__isnull=False).first(),
        "article_sets": ArticleSet.objects.annotate(size=Count("articles")).defer("tally", "vocabulary"),
        "external": ExternalSystem.objects.select_related("dataset__collection").order_by("name"),
        "registered": [method for method in summarizers().values() if method.any_options],
        "jobs": Job.objects.unfinished().of(Train, TrainMatcher, Pretrain, ImportModel, ReadOutputs),
    }
    return render(request, "inference/models.html", context)


@admins_only
def model(request: HttpRequest, pk: int) -> HttpResponse:
    model, current = get_object_or_404(RiskModel, pk=pk), actions.reader_model()
    context = {
        "model": model,
        "current": current,
        "shown": list({model: None, current: None}),
        "held_out": list(held_out_from([model, current])),
    }
    return render(request, "inference/model.html", context)


@admins_only
def train(request: HttpRequest) -> HttpResponse:
    def submit(data: dict) -> Job:
        method = with_options(data["method"], data["options"])
        return actions.submit_training(method, data["snapshot"], data["name"], seed=data["seed"], user=user_of(request))

    form = TrainingForm(request.POST or None, initial=request.GET.dict())
    return started(form, submit) or render(
        request, "inference/train.html", {"form": form, "methods": TRAINABLE.values()}
    )


@admins_only
def upload(request: HttpRequest) -> HttpResponse:
    def submit(data: dict) -> Job:
        with uploads.kept(data["file"]) as source:
            return actions.submit_model_import(source, data["name"], user=user_of(request))

    form = ModelFileForm(request.POST, request.FILES) if request.method == "POST" else ModelFileForm()
    return started(form, submit) or render(request, "inference/upload.html", {"form": form})


@admins_only
def download(request: HttpRequest, pk: int) -> FileResponse:
    return file_response(get_object_or_404(RiskModel, pk=pk))


@require_POST
@admins_only
def promote(request: HttpRequest, pk: int) -> HttpResponse:
    actions.promote(model := get_object_or_404(RiskModel, pk=pk))
    messages.success(request, f"The reader now uses {model}.")
    return redirect(model)


def file_response(model: StoredModel) -> FileResponse:
    return FileResponse(model.file.open("rb"), as_attachment=True, filename=f"{key_of(model.name)}.safetensors")
