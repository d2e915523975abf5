"""What a reviewer fills in."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from annotations.workbench.actions import requeueing
from annotations.workbench.answers import LONGEST_NOTE
from annotations.workbench.models import Assignment, Gold, Member, Project, State
from annotations.workbench.models.work import classes_of

AGAIN, QUEUE = "again", "queue"
BY_CLASS = "class:"


class RulingForm(forms.Form):
    classes = forms.MultipleChoiceField(required=False)
    case = forms.ChoiceField(required=False)
    note = forms.CharField(required=False, max_length=LONGEST_NOTE, widget=forms.TextInput)
    gold = forms.ChoiceField(label="Use it as", required=False, choices=[("", "An ordinary ruling"), *Gold.choices])
    replaces = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        scheme, fields = project.guide.scheme, self.fields
        cases = sorted((case["title"], case["key"]) for case in scheme.cases)
        fields["classes"].choices = [(name, name) for name in scheme.classes]  # type: ignore[attr-defined]
        fields["case"].choices = [("", "None"), *((key, title) for title, key in cases)]  # type: ignore[attr-defined]


class RequeueForm(forms.Form):
    which = forms.ChoiceField(label="Move")
    whose = forms.ModelChoiceField(Member.objects.none(), label="From", required=False, empty_label="Everyone")
    to = forms.ChoiceField()

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project
        fields: Any = self.fields
        fields["whose"].queryset = members = project.members.select_related("user").order_by("id")
        fields["which"].choices = [
            (State.HELD, "Items handed out and not answered"),
            (State.SKIPPED, "Skipped items"),
            ("earlier", "Labels made under earlier guidelines"),
            *((f"{BY_CLASS}{name}", f"Labels with the class {name}") for name in project.guide.scheme.classes),
            (State.LABELLED, "All labels"),
        ]
        fields["to"].choices = [
            (AGAIN, "The same person, to do again"),
            (QUEUE, "The queue, for anyone else"),
            *((str(member.pk), str(member)) for member in members if member.active),
        ]

    def move(self) -> int:
        to, project, assignments = self.cleaned_data["to"], self.project, self.assignments()
        if to in (AGAIN, QUEUE):
            return (requeueing.ask_again if to == AGAIN else requeueing.take_back)(project, assignments)
        return requeueing.reassign(project, assignments, project.members.get(pk=to))

    def assignments(self) -> QuerySet[Assignment]:
        which, whose = self.cleaned_data["which"], self.cleaned_data["whose"]
        found = Assignment.objects.filter(item__in=self.project.items.current().filter(closed=False), is_gold=False)
        found = found.filter(member=whose) if whose else found
        if which in State.values:
            return found.filter(state=which)
        found = found.filter(state=State.LABELLED)
        if which.startswith(BY_CLASS):
            choices = found.values_list("choice", flat=True).distinct()
            return found.filter(choice__in=[one for one in choices if which.removeprefix(BY_CLASS) in classes_of(one)])
        return found.filter(edition__lt=self.project.edition)


class SampleForm(forms.Form):
    size = forms.IntegerField(label="Sentences", min_value=10, max_value=10_000, initial=300)
