from functools import cached_property
from typing import Any, NamedTuple

from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Lower
from django.http import QueryDict

from annotations.corpus.models import Collection, Policy
from annotations.corpus.search import has
from annotations.workbench.models import Project
from summarizers.errors import BadInput

OFFERED = 200


class Offer(NamedTuple):
    """An offer lists the policies that are ticked, and the first that match the filter, if there are `more`."""

    total: int
    ticked: list[Policy]
    others: list[Policy]
    more: bool


def policies_of(source: Collection | None) -> QuerySet[Policy]:
    found = Policy.objects.filter(service__collection=source).exclude(current=None).select_related("service")
    return found.order_by(Lower("service__name"), "key")


def policies_to_add(project: Project) -> QuerySet[Policy]:
    if not project.is_assisted:
        raise BadInput("A test set or a pool was drawn once, and adding to it would bias it. Start another project.")
    return policies_of(project.source).exclude(Exists(project.texts.filter(version__policy=OuterRef("pk"))))


class PoliciesForm(forms.Form):
    """`asked` has the filter's words and the ticks so far, where the form is not yet submitted."""

    policies = forms.ModelMultipleChoiceField(
        Policy.objects.none(), required=False, help_text="Tick none to take them all."
    )

    def __init__(self, *args: Any, among: QuerySet[Policy], asked: QueryDict | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.among, self.asked = among, asked or QueryDict()
        field: Any = self.fields["policies"]
        field.queryset = among

    @cached_property
    def offer(self) -> Offer:
        ids = [pk for pk in self.asked.getlist("policies") if pk.isascii() and pk.isdigit() and len(pk) < 19]
        matching = self.among.exclude(pk__in=ids)
        for word in self.asked.get("find", "").replace("\0", "").split()[:10]:
            matching = matching.filter(has(word, "service__name", "title"))
        first = list(matching[: OFFERED + 1])
        return Offer(self.among.count(), list(self.among.filter(pk__in=ids)), first[:OFFERED], len(first) > OFFERED)

    def clean_policies(self) -> QuerySet[Policy]:
        if (chosen := self.cleaned_data["policies"] or self.among).exists():
            return chosen
        raise forms.ValidationError("There are no policies here to label. Add or import some first.")
