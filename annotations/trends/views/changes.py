from contextlib import suppress
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.views.decorators.http import require_POST, require_safe
from rest_framework.authentication import BasicAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotations.accounts import tokens
from annotations.accounts.access import admins_only, user_of
from annotations.accounts.models import Token, User
from annotations.corpus.models import Service
from annotations.inference.views import withheld
from annotations.inference.withholding import is_withheld
from annotations.jobs.models import Job
from annotations.rest.access import TokenAuthentication
from annotations.trends import actions
from annotations.trends.changes import CAUTION, material, timelines_of
from annotations.trends.comparing import cases_of
from annotations.trends.forms import ChangeFilters, checked
from annotations.trends.scans import is_scanned, policies_in, reader_scans
from annotations.trends.tasks import ScorePolicies
from summarizers.errors import BadInput
from summarizers.reports.html import NOT_IN_XML
from summarizers.trends.material import matters

ROWS, ENTRIES = 30, 100


@require_safe
def changes(request: HttpRequest) -> HttpResponse:
    form, scans = ChangeFilters(request.GET), reader_scans()
    page = Paginator(material(scans, user_of(request), **checked(form)), ROWS).get_page(request.GET.get("page"))
    is_whole = is_scanned(scans, policies_in(form.cleaned_data["dataset"]))
    jobs = Job.objects.visible_to(user_of(request)).unfinished().of(ScorePolicies).filter(parent=None)
    context = {"form": form, "page": page, "is_whole": is_whole, "job": None if is_whole else jobs.first()}
    context |= {"cases": [case for case in cases_of(scans) if matters(case)], "caution": CAUTION}
    return render(request, "trends/changes.html", context)


@require_POST
@admins_only
def scan(request: HttpRequest) -> HttpResponse:
    actions.submit_scoring(user=user_of(request), again=True)
    return redirect("trends:changes")


@require_safe
def timeline(request: HttpRequest, pk: int) -> HttpResponse:
    service = get_object_or_404(Service.objects.published().select_related("collection__dataset"), pk=pk)
    if is_withheld(service, user_of(request)):
        return withheld(request, service)
    job, scans = actions.submit_scoring(services=[service], user=user_of(request)), reader_scans()
    context: dict[str, Any] = {"service": service, "job": job, "caution": CAUTION}
    if not job:
        page = Paginator(material(scans, None, service=service.pk), ROWS).get_page(request.GET.get("page"))
        context |= {"page": page, "timelines": timelines_of(service, scans)}
    return render(request, "trends/timeline.html", context)


class _TokenAsPassword(BasicAuthentication):
    """A feed reader can send a password, and no other header."""

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> tuple[User, Token]:
        token = tokens.recognise(password)
        return token.user, token


@require_safe
@login_not_required
def feed(request: HttpRequest) -> HttpResponse:
    user = request.user if request.user.is_authenticated else _bearer(request)
    if user is None:
        headers = {"WWW-Authenticate": 'Basic realm="PrivSum"'}
        return HttpResponse("Give an API token as the password.\n", "text/plain", 401, headers=headers)
    link = request.build_absolute_uri
    atom = Atom1Feed("Material changes · PrivSum", link(reverse("trends:changes")), "", subtitle=CAUTION)
    atom.feed |= {"id": link(), "feed_url": link(), "author_name": "PrivSum"}

    for change in material(reader_scans(), user, **checked(ChangeFilters(request.GET)))[:ENTRIES]:
        title = f"{change.course.policy.full_title}. {change.verb}: {change.headline}"
        entry = render_to_string("trends/entry.html", {"change": change, "caution": CAUTION})
        atom.add_item(
            NOT_IN_XML.sub("", title),
            link(change.after_url or change.before_url),
            NOT_IN_XML.sub("", entry),
            unique_id=f"{link(reverse('trends:changes'))}#{change.key}",
            updateddate=change.date,
        )
    return HttpResponse(atom.writeString("utf-8"), atom.content_type, headers={"Cache-Control": "private, no-cache"})


def _bearer(request: Any) -> Any:
    with suppress(AuthenticationFailed, BadInput):
        found = TokenAuthentication().authenticate(request) or _TokenAsPassword().authenticate(request)
        return found and found[0]
    return None
