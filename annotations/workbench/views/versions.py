from collections import Counter

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.accounts.access import user_of
from annotations.corpus.models import PolicyVersion, Recording
from annotations.inference.actions import reader_model, submit_scoring
from annotations.inference.queries import reader_scores
from annotations.inference.views import withheld
from annotations.inference.withholding import is_withheld
from annotations.workbench.comparing import differences


def changes(request: HttpRequest, pk: int) -> HttpResponse:
    """Compare with the version before, or with the version of any policy that `since` names."""
    versions = PolicyVersion.objects.published().select_related("policy__service")
    new = get_object_or_404(versions, pk=pk)
    earlier = list(PolicyVersion.objects.published().before(new).defer("text", "headings"))
    since = request.GET.get("since") or (str(earlier[0].pk) if earlier else "")
    if not since.isdecimal():
        raise Http404
    old = get_object_or_404(versions, pk=since[:20])
    for service in (new.policy.service, old.policy.service):
        if is_withheld(service, user_of(request)):
            return withheld(request, service)
    model, parts = reader_model(), [old.segmentation(), new.segmentation()]
    scores = [reader_scores(model, [part]) for part in parts]
    jobs = [submit_scoring(model, [part], user_of(request)) for part, own in zip(parts, scores, strict=True) if not own]
    found = [] if jobs else list(differences(parts, scores))
    between = earlier[: earlier.index(old)] if old in earlier else []
    context = {
        "new": new,
        "old": old,
        "earlier": earlier,
        "is_extracted_anew": Recording.objects.filter(version__in=[new, *between], technical=True).exists(),
        "model": model,
        "job": jobs[0] if jobs else None,
        "risks": [one for one in found if one.effect],
        "others": [one for one in found if not one.effect],
        "counts": dict(Counter(one.effect for one in found)),
    }
    return render(request, "workbench/changes.html", context)
