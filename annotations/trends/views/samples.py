from itertools import islice
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from annotations.accounts.access import user_of
from annotations.corpus.models import PolicyVersion
from annotations.trends import verdicts
from annotations.trends.forms import ANSWERS, CheckersForm, VerdictForm, checked
from annotations.trends.models import Question
from annotations.trends.verdicts import Cited

MOST_MATCHES = 40


def sample(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    sample = get_object_or_404(verdicts.samples_for(user), pk=pk)
    if request.method == "POST":
        if not user.is_staff:
            raise PermissionDenied
        verdicts.name_checkers(sample, checked(CheckersForm(request.POST))["checkers"])
        messages.success(request, "Those people now find it under Projects.")
        return redirect(sample)
    questions = verdicts.questions_for(user).filter(sample=sample).select_related("service", "author").defer("nearest")
    answered = questions.exclude(verdict=None).order_by("-decided", "-pk")
    context = {
        "sample": sample,
        "page": Paginator(answered, 30).get_page(request.GET.get("page")),
        "waiting": questions.filter(verdict=None).count(),
        "form": CheckersForm(initial={"checkers": sample.checkers.all()}),
        "trends": sample.dataset.trends.filter(subject=sample.subject, title=sample.line).defer("results_json"),
    }
    return render(request, "trends/sample.html", context)


@require_safe
def next_question(request: HttpRequest, pk: int) -> HttpResponse:
    sample = get_object_or_404(verdicts.samples_for(user_of(request)), pk=pk)
    return redirect(verdicts.next_for(sample, user_of(request)) or sample)


def question(request: HttpRequest, pk: int) -> HttpResponse:
    user, problem = user_of(request), ""
    question = get_object_or_404(verdicts.questions_for(user).select_related("sample", "service"), pk=pk)
    if request.method == "POST":
        asked = checked(VerdictForm(request.POST))
        word, *place = asked["answer"].split()
        cited = (int(place[0]), int(place[1])) if place else None
        try:
            answered = verdicts.answer(question, ANSWERS[word], cited, revision=asked["revision"], user=user)
        except verdicts.Stale as error:
            problem = str(error)
        else:
            if other := verdicts.contradicting(answered):
                messages.info(
                    request, "Saved. On this other date it had that clause too, and someone said no. Check it."
                )
                return redirect(other)
            return redirect(question) if word == "undo" else redirect("trends:next", question.sample_id)
    return render(
        request,
        "trends/question.html",
        _shown(request, question) | {"problem": problem},
        status=409 if problem else 200,
    )


def _shown(request: HttpRequest, question: Question) -> dict[str, Any]:
    phrase, own = " ".join(request.GET.get("q", "").split())[:200], question.sample.questions
    clauses = [Cited(*one) for one in question.nearest]
    if phrase:
        clauses = list(islice(verdicts.clauses_in(question.versions, phrase), MOST_MATCHES + 1))
    versions = PolicyVersion.objects.select_related("policy").defer("text", "headings").in_bulk(question.versions)
    return {
        "question": question,
        "sample": question.sample,
        "versions": versions.values(),
        "clauses": [(one, versions.get(one.version)) for one in clauses[:MOST_MATCHES]],
        "phrase": phrase,
        "has_more": len(clauses) > MOST_MATCHES,
        "waiting": own.filter(verdict=None).count(),
        "last": own.filter(author=user_of(request), carried=None).order_by("decided").last(),
    }
