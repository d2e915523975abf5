"""The ways in: an upload, with a preview if it is a table, and the publishers' downloads."""

from dataclasses import asdict

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotations.accounts.access import admins_only, user_of
from annotations.datasets import actions
from annotations.datasets.forms import ImportForm, MappingForm, ServiceForm
from annotations.jobs import uploads
from annotations.jobs.checking import check, read_apart
from annotations.jobs.models import Job
from annotations.jobs.starting import started
from summarizers.corpora.preview import Preview, preview_upload
from summarizers.downloads.catalogue import PUBLISHED
from summarizers.errors import BadInput
from summarizers.text import limits
from summarizers.text.sandbox import Exhausted
from summarizers.trials import try_corpus

# In the session: the table that waits for its columns to be chosen.
WAITING = "table_to_import"


@admins_only
def upload(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "datasets/upload.html", {"form": ImportForm(initial=request.GET.dict())})
    form = ImportForm(request.POST, request.FILES)
    try:
        if form.is_valid():
            return _take(request, form)
    except BadInput as problem:
        form.add_error(None, str(problem))
    return render(request, "datasets/upload.html", {"form": form}, status=400)


def _take(request: HttpRequest, form: ImportForm) -> HttpResponse:
    file, choices, hints = form.cleaned_data["archive"], form.choices(), form.hints()
    limits.check_size(file.name, file.size, limits.ARCHIVE_BYTES)
    try:
        preview = read_apart(file, preview_upload)
    except Exhausted:
        raise BadInput(f"{file.name} is too large to look through here. Import it with `privsum import`.") from None
    if preview:
        _forget(request)
        request.session[WAITING] = {"source": uploads.keep(file), "choices": choices, "preview": asdict(preview)}
        return redirect("datasets:mapping")
    check(file, try_corpus, "", hints)
    with uploads.kept(file) as source:
        return _follow(actions.submit_import(source, hints=hints, user=user_of(request), **choices))


@admins_only
def mapping(request: HttpRequest) -> HttpResponse:
    waiting = request.session.get(WAITING)
    if "cancel" in request.POST or not (waiting and default_storage.exists(waiting["source"]["upload"])):
        _forget(request)
        return redirect("datasets:import")
    source, preview = waiting["source"], Preview(**waiting["preview"])
    form = MappingForm(preview, (request.POST or request.GET).dict())
    context = {"form": form, "preview": preview, "source": source, "choices": waiting["choices"]}
    if request.method != "POST":
        return render(request, "datasets/mapping.html", context)
    try:
        hints = form.hints()
        with default_storage.open(source["upload"]) as stored:
            check(UploadedFile(stored, source["name"]), try_corpus, "table", hints)
        job = actions.submit_import(source, layout="table", hints=hints, user=user_of(request), **waiting["choices"])
    except BadInput as problem:
        return render(request, "datasets/mapping.html", context | {"problem": problem}, status=400)
    del request.session[WAITING]
    return _follow(job)


@admins_only
def downloads(request: HttpRequest) -> HttpResponse:
    if (what := request.POST.get("what")) is not None:
        if what not in PUBLISHED:
            raise Http404
        return _follow(actions.submit_download(what, user=user_of(request)))
    form = ServiceForm(request.POST if request.method == "POST" else None)
    return started(form, lambda data: actions.submit_service(**data, user=user_of(request))) or render(
        request, "datasets/downloads.html", {"published": PUBLISHED, "form": form}, status=400 if form.errors else 200
    )


def _forget(request: HttpRequest) -> None:
    if waiting := request.session.pop(WAITING, None):
        uploads.discard(waiting["source"])


def _follow(job: Job) -> HttpResponse:
    return redirect(f"{job.get_absolute_url()}?follow")
