import re
from itertools import islice
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import user_of
from annotations.corpus import actions, filing, queries, search
from annotations.corpus.forms import DocumentsForm, VersionForm
from annotations.corpus.models import Collection, Policy, PolicyVersion, Service
from summarizers.documents.readers import FORMATS

ADDED_BY_HAND = "-"
ROWS = 40
VERSIONS = 20


def policies(request: HttpRequest) -> HttpResponse:
    phrase = " ".join(request.GET.get("q", "").replace("\0", "").split())[:200]
    source = request.GET.get("in", "").replace("\0", "")
    listed = queries.listed_policies()
    if source:
        listed = listed.filter(service__collection__name=None if source == ADDED_BY_HAND else source)
    context = _searched(request, listed, phrase) if phrase else _listed(request, listed)
    collections = Collection.objects.filter(batches__published=True).distinct().order_by("name")
    context |= {"phrase": phrase, "source": source, "collections": collections}
    return render(request, "corpus/list.html", context)


def _listed(request: HttpRequest, listed: QuerySet[Policy]) -> dict[str, Any]:
    page = Paginator(listed.values_list("pk", flat=True), ROWS).get_page(request.GET.get("page"))
    return {"page": page, "rows": [(policy, None) for policy in listed.filter(pk__in=list(page))]}


def _searched(request: HttpRequest, listed: QuerySet[Policy], phrase: str) -> dict[str, Any]:
    """The search stops one match after the page, unless it is asked to count them all."""
    asked = request.GET.get("page", "")
    number = max(1, int(asked)) if re.fullmatch(r"[0-9]{1,9}", asked) else 1
    most = None if "count" in request.GET else number * ROWS + 1
    found = list(islice(search.matching_ids(listed, phrase), most))
    page = Paginator(found, ROWS).get_page(number)
    snippets = search.snippets(list(page), phrase)
    rows = [(policy, snippets[policy.pk]) for policy in listed.filter(pk__in=snippets)]
    return {"page": page, "rows": rows, "is_uncounted": len(found) == most}


def add(request: HttpRequest) -> HttpResponse:
    form = (
        DocumentsForm(request.POST, request.FILES)
        if request.method == "POST"
        else DocumentsForm(initial=request.GET.dict())
    )
    if form.is_valid():
        job = actions.submit_documents(user_of(request), **form.cleaned_data)
        return redirect(f"{job.get_absolute_url()}?follow")
    return render(request, "corpus/add.html", {"form": form, "formats": FORMATS})


def add_version(request: HttpRequest, pk: int) -> HttpResponse:
    policy = get_object_or_404(Policy.objects.filter(service__collection=None).exclude(current=None), pk=pk)
    if request.method == "GET":
        filing.check_may_replace(user_of(request), policy)
    form = VersionForm(request.POST, request.FILES) if request.method == "POST" else VersionForm()
    if form.is_valid():
        job = actions.submit_version(user_of(request), policy, **form.cleaned_data)
        return redirect(f"{job.get_absolute_url()}?follow")
    return render(request, "corpus/add_version.html", {"form": form, "policy": policy})


@require_POST
def reread(request: HttpRequest, pk: int) -> HttpResponse:
    policy = get_object_or_404(Policy.objects.exclude(current=None), pk=pk)
    return redirect(f"{actions.submit_rereading([policy], user_of(request)).get_absolute_url()}?follow")


def service(request: HttpRequest, pk: int) -> HttpResponse:
    """Each policy shows its latest versions. The `page` is that of the `policy` that is named."""
    service = get_object_or_404(Service.objects.published().select_related("collection"), pk=pk)
    versions = PolicyVersion.objects.published().select_related("contribution__user", "structure", "recording")
    versions, user = versions.defer("text", "headings", "structure__blocks").newest_first(), user_of(request)
    pages, rows = {request.GET.get("policy"): request.GET.get("page")}, []
    for policy in service.policies.exclude(current=None).order_by("key"):
        page = Paginator(versions.filter(policy=policy), VERSIONS).get_page(pages.get(str(policy.pk)))
        rows.append((policy, policy.is_open_to(user), page))
    return render(
        request, "corpus/service.html", {"service": service, "rows": rows, "is_own": service.is_open_to(user)}
    )


def text(request: HttpRequest, pk: int) -> HttpResponse:
    """Serve the very characters that offsets count."""
    version = get_object_or_404(PolicyVersion.objects.published(), pk=pk)
    return HttpResponse(version.text, content_type="text/plain; charset=utf-8")
