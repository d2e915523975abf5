"""The page that says what depends on a thing, and then deletes it."""

from collections.abc import Callable
from typing import TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.accounts.access import admins_only
from annotations.accounts.models import User
from annotations.corpus.models import Policy
from annotations.datasets.models import Dataset
from annotations.operations import audit, deleting

Thing = TypeVar("Thing", Policy, Dataset, User)


@admins_only
def policy(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Policy.objects.exclude(current=None), pk=pk)
    return _confirm(request, found, "policy", deleting.of_policy, deleting.delete_policy, "corpus:list")


@admins_only
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Dataset, pk=pk)
    return _confirm(request, found, "dataset", deleting.of_dataset, deleting.delete_dataset, "datasets:list")


@admins_only
def person(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(User, pk=pk)
    return _confirm(request, found, "account", deleting.of_person, deleting.delete_person, "operations:people")


def _confirm(
    request: HttpRequest,
    thing: Thing,
    kind: str,
    dependents: Callable[[Thing], deleting.Dependents],
    delete: Callable[[Thing], None],
    back: str,
) -> HttpResponse:
    name, typed = str(thing), request.POST.get("name")
    if typed is not None and typed.casefold().split() == name.casefold().split():
        delete(thing)
        audit.describe(request, f"Deleted the {kind} {name}")
        messages.success(request, f"The {kind} “{name}” has been deleted.")
        return redirect(back)
    context = {"name": name, "kind": kind, "dependents": dependents(thing), "typed": typed, "back": back}
    return render(request, "operations/delete.html", context)
