from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.accounts.access import user_of
from annotations.corpus import actions, queries
from annotations.corpus.forms import DocumentsForm, VersionForm
from annotations.corpus.models import Collection, Policy, PolicyVersion, Service

ADDED_BY_HAND = "-"


def policies(request: HttpRequest) -> HttpResponse:
    phrase = " ".join(request.GET.get("q", "").replace("\0", "").split())[:200]
    source = request.GET.get("in", "").replace("\0", "")
    found = queries.search_policies(phrase)
    if source:
        found = found.filter(service__collection__name=None if source == ADDED_BY_HAND else source)
    page = Paginator(found, 40).get_page(request.GET.get("page"))
    rows = [(policy, phrase and policy.current and queries.snippet(policy.current.text, phrase)) for policy in page]
    collections = Collection.objects.filter(batches__published=True).distinct().order_by("name")
    context = {"page": page, "rows": rows, "phrase": phrase, "source": source, "collections": collections}
    return render(request, "corpus/list.html", context)


def add(request: HttpRequest) -> HttpResponse:
    form = (
        DocumentsForm(request.POST, request.FILES)
        if request.method == "POST"
        else DocumentsForm(initial=request.GET.dict())
    )
    if form.is_valid():
        job = actions.submit_documents(user_of(request), **form.cleaned_data)
        return redirect(f"{job.get_absolute_url()}?follow")
    return render(request, "corpus/add.html", {"form": form})


def add_version(request: HttpRequest, pk: int) -> HttpResponse:
    policy = get_object_or_404(Policy.objects.filter(service__collection=None).exclude(current=None), pk=pk)
    form = VersionForm(request.POST, request.FILES) if request.method == "POST" else VersionForm()
    if form.is_valid():
        job = actions.submit_version(user_of(request), policy, **form.cleaned_data)
        return redirect(f"{job.get_absolute_url()}?follow")
    return render(request, "corpus/add_version.html", {"form": form, "policy": policy})


def service(request: HttpRequest, pk: int) -> HttpResponse:
    service = get_object_or_404(Service.objects.published().select_related("collection"), pk=pk)
    versions = PolicyVersion.objects.published().defer("text", "headings").order_by("-id")
    policies = service.policies.exclude(current=None).order_by("key").prefetch_related(Prefetch("versions", versions))
    return render(request, "corpus/service.html", {"service": service, "policies": policies})


def text(request: HttpRequest, pk: int) -> HttpResponse:
    """The very characters that offsets count."""
    version = get_object_or_404(PolicyVersion.objects.published(), pk=pk)
    return HttpResponse(version.text, content_type="text/plain; charset=utf-8")
