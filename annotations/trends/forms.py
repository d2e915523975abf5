from typing import Any

from django import forms

from annotations.accounts.models import User
from annotations.datasets.models import Dataset
from annotations.inference.actions import reader_model
from annotations.rest.bodies import LARGEST_ID
from annotations.trends import actions
from annotations.trends.comparing import FORMATS
from annotations.trends.models import Trend
from annotations.trends.subjects import subjects_on_offer
from annotations.trends.verdicts import LARGEST_SIZE
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.stats.ppi import FEWEST
from summarizers.trends.periods import MONTHS

ANSWERS = {"yes": True, "no": False, "undo": None}


def day_field(label: str, help_text: str = "") -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, help_text=help_text, required=False, widget=widget, input_formats=["%Y-%m-%d"])


def dataset_field(**more: Any) -> forms.Field:
    return forms.ModelChoiceField(Dataset.objects.select_related("collection").order_by("-is_history", "-id"), **more)


class TrendForm(forms.Form):
    dataset = dataset_field(empty_label=None)
    case = forms.ChoiceField(required=False, help_text="The reader’s model, this site’s own cases and its classifier.")
    by = forms.ChoiceField(label="Period", choices=[(one, one.capitalize()) for one in MONTHS], required=False)
    since = day_field("From", "Leave it empty to start where the history does.")
    panel = forms.BooleanField(label="A fixed panel: only the services that are in every period", required=False)
    documents = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="To count only some kinds, such as Privacy Policy, put each on a line. Otherwise all count.",
    )
    groups = forms.FileField(required=False, help_text="A table with the columns service and group, such as a sector.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        topics: dict[str, list[tuple[str, str]]] = {}
        for subject, _ in subjects_on_offer(reader_model()):
            topics.setdefault(subject.topic, []).append((subject.key, subject.line))
        case: Any = self.fields["case"]
        case.choices = [("", actions.EVERY_CASE), *sorted(topics.items())]

    def ask(self) -> Trend:
        return asked_with_groups(self.cleaned_data | {"documents": self.cleaned_data["documents"].splitlines()})


def asked_with_groups(data: dict[str, Any]) -> Trend:
    """`groups` is an uploaded file, and the rest are as `actions.ask` takes them."""
    file, documents = data.get("groups"), [one for one in data.get("documents", ()) if one.strip()]
    if file:
        limits.check_size(file.name, file.size)
    groups = actions.groups_in(file.read(), file.name, data["dataset"]) if file else None
    rest = {name: value for name, value in data.items() if name not in ("groups", "documents")}
    return actions.ask(**rest, groups=groups, documents=documents)


class DrawForm(forms.Form):
    size = forms.IntegerField(min_value=FEWEST, max_value=LARGEST_SIZE, required=False)


class ChangeFilters(forms.Form):
    dataset = forms.ModelChoiceField(
        Dataset.objects.filter(is_history=True).select_related("collection"), empty_label="Everywhere", required=False
    )
    case = forms.CharField(required=False, max_length=500)
    since = day_field("Since")
    service = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


class ComparisonForm(forms.Form):
    on = day_field("On")
    q = forms.CharField(required=False, max_length=200)
    dataset = dataset_field(required=False, empty_label=None)
    format = forms.ChoiceField(choices=[(one, one) for one in FORMATS], required=False)


class CheckersForm(forms.Form):
    checkers = forms.ModelMultipleChoiceField(
        User.objects.filter(is_active=True, is_staff=False).order_by("username"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class VerdictForm(forms.Form):
    answer = forms.RegexField(r"^(?:no|undo|yes [0-9]{1,18} [0-9]{1,9})$")
    revision = forms.IntegerField(min_value=0)


def checked(form: forms.Form) -> dict[str, Any]:
    """Return the values of a form whose page cannot show its errors."""
    if not form.is_valid():
        raise BadInput(" ".join(f"{form[name].label}: {' '.join(map(str, own))}" for name, own in form.errors.items()))
    return form.cleaned_data
