"""An import into a dataset that exists is previewed first."""

from contextlib import suppress

from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotations.accounts.access import admins_only, user_of
from annotations.datasets import actions, queries
from annotations.datasets.forms import ImportForm, MappingForm, ServiceForm, SourceForm
from annotations.datasets.report import THINGS
from annotations.datasets.waiting import WaitingTable
from annotations.jobs import uploads
from annotations.jobs.checking import check, read_apart
from annotations.jobs.models import Job
from annotations.jobs.starting import started
from summarizers.corpora.downloads.catalogue import PUBLISHED
from summarizers.corpora.preview import Preview, preview_upload
from summarizers.documents.sandbox import Exhausted
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.upload_validation import try_corpus

GONE = "That file has been imported or set aside, or has waited too long. Upload it again."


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
    if {"reference", "date"}.isdisjoint(hints.columns) and _table_in(file):
        waiting = WaitingTable(uploads.keep(file), choices)
        return redirect(reverse("datasets:mapping", query={"table": waiting.token}))
    check(file, try_corpus, "", hints)
    with uploads.kept(file) as source:
        return _follow(actions.submit_import(source, hints=hints, reviewed="", user=user_of(request), **choices))


def _table_in(file: UploadedFile, label: str = "") -> Preview | None:
    with suppress(Exhausted):
        return read_apart(file, preview_upload, label)
    raise BadInput(f"{file.name} is too large to look through here. Split it into smaller files.")


@admins_only
def mapping(request: HttpRequest) -> HttpResponse:
    waiting = WaitingTable.from_token(request.GET.get("table", ""))
    if not waiting or "cancel" in request.POST or uploads.is_gone(waiting.upload):
        return _set_aside(request, waiting.upload if waiting else None)
    upload, data = waiting.upload, (request.POST or request.GET).dict()
    with default_storage.open(upload["upload"]) as stored:
        file = UploadedFile(stored, upload["name"])
        table = _table_in(file, data.get("label", ""))
        assert table is not None
        form = MappingForm(table, data)
        context = {"form": form, "preview": table, "waiting": waiting}
        if request.method != "POST":
            return render(request, "datasets/mapping.html", context)
        try:
            check(file, try_corpus, "table", hints := form.hints())
            details = {"layout": "table", "hints": hints, "reviewed": "", **waiting.choices}
            return _follow(actions.submit_import(upload, user=user_of(request), **details))
        except BadInput as problem:
            return render(request, "datasets/mapping.html", context | {"problem": problem}, status=400)


@admins_only
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """Show what an import would change, as its job found. Posting goes on with it."""
    job = get_object_or_404(Job, pk=pk)
    if "preview" not in job.result:
        return redirect(job)
    shown, upload = job.result["preview"], getattr(job.task, "source", None)
    if "cancel" in request.POST or (upload and uploads.is_gone(upload)):
        return _set_aside(request, upload)
    dataset = queries.all_datasets().filter(collection__name=shown["dataset"]).first()
    form = SourceForm(dataset, shown["file"], shown["source"], request.POST or None)
    context = {
        "form": form,
        "preview": shown,
        "dataset": dataset,
        "changes": [(thing, shown["changes"][thing]) for thing in (*THINGS, "versions") if thing in shown["changes"]],
        "was_outdated": bool(job.task.reviewed),
    }
    return started(form, lambda data: actions.submit_previewed(job, data["source"], user=user_of(request))) or render(
        request, "datasets/preview.html", context, status=400 if form.errors else 200
    )


def _set_aside(request: HttpRequest, upload: uploads.Source | None) -> HttpResponse:
    if "cancel" not in request.POST:
        messages.warning(request, GONE)
    elif upload:
        uploads.discard(upload)
    return redirect("datasets:import")


@admins_only
def downloads(request: HttpRequest) -> HttpResponse:
    if (what := request.POST.get("what")) is not None:
        if what not in PUBLISHED:
            raise Http404
        return _follow(actions.submit_download(what, reviewed="", user=user_of(request)))
    form = ServiceForm(request.POST if request.method == "POST" else None)
    return started(form, lambda data: actions.submit_service(**data, user=user_of(request))) or render(
        request, "datasets/downloads.html", {"published": PUBLISHED, "form": form}, status=400 if form.errors else 200
    )


def _follow(job: Job) -> HttpResponse:
    return redirect(f"{job.get_absolute_url()}?follow")
