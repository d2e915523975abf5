from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from django import forms
from django.db.models import QuerySet

from annotations.corpus.models import Collection
from annotations.inference.actions import reader_model, shipped_model
from annotations.inference.models import RiskModel
from annotations.workbench import schemes
from annotations.workbench.actions.projects import settings_of
from annotations.workbench.forms.policies import PoliciesForm, policies_of
from annotations.workbench.models import Order, Project, Task
from annotations.workbench.schemes import Draft
from summarizers.corpora.formats import opp115
from summarizers.errors import BadInput
from summarizers.suggesters.registry import DEFAULT, SUGGESTERS, parse_suggester
from summarizers.systems.registry import SHIPPED

Parsed = TypeVar("Parsed")
TOSDR, OPP, OWN = "tosdr", "opp-115", "own"
ORDERS = [choice for choice in Order.choices if choice[0] != Order.POOLED]


def risk_models() -> QuerySet[RiskModel]:
    trained = RiskModel.objects.filter(origin=RiskModel.Origin.TRAINED)
    return (trained | RiskModel.objects.filter(pk__in=[shipped_model(name).pk for name in SHIPPED])).order_by("name")


class GuideFields(forms.Form):
    guidelines = forms.CharField(
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 6}),
        help_text="Markdown. Left empty, annotators get a short definition of the task.",
    )
    examples = forms.CharField(
        required=False,
        strip=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line: class | sentence | why",
    )
    classes = forms.CharField(
        required=False, strip=False, widget=forms.Textarea({"rows": 5}), help_text="One on each line."
    )

    def parsed(self, name: str, parse: Callable[[str], list[Parsed]]) -> list[Parsed]:
        """Return nothing if the field is absent or wrong."""
        try:
            return parse(self.cleaned_data[name]) if name in self.cleaned_data else []
        except BadInput as error:
            self.add_error(name, str(error))
            return []

    def guided(self, draft: Draft) -> Draft:
        examples = self.parsed("examples", lambda text: schemes.parse_examples(text, draft.classes, draft.renamed))
        return replace(draft, guidelines=self.cleaned_data.get("guidelines", ""), examples=examples)


class SettingsForm(forms.Form):
    """The form has only the fields that mean something for the project."""

    name = forms.CharField(max_length=100)
    annotators = forms.IntegerField(label="Annotators per item", min_value=1, max_value=50, initial=2)
    model = forms.ModelChoiceField(
        RiskModel.objects.none(), empty_label=None, help_text="It suggests labels, and orders the queue."
    )
    order = forms.ChoiceField(label="Queue", choices=ORDERS, initial=Order.RISK)
    retrain_every = forms.IntegerField(
        min_value=0,
        max_value=1_000_000,
        initial=100,
        help_text="The number of labels between retrainings. Zero turns retraining off.",
    )
    gold_every = forms.IntegerField(
        label="A gold question every",
        min_value=2,
        max_value=1000,
        initial=20,
        help_text="The number of items between gold questions, on average.",
    )
    pass_percent = forms.IntegerField(
        label="Pass mark, %",
        min_value=0,
        max_value=100,
        initial=70,
        help_text="Annotators need this score in the qualification round.",
    )
    closed = forms.BooleanField(label="Closed: hand out no more work", required=False)
    based_on = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, project: Project | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        model: Any = self.fields["model"]
        model.queryset = risk_models()
        if project is None:
            return
        self.initial = {name: getattr(project, name) for name in self.fields if name != "based_on"}
        self.initial["based_on"] = settings_of(project)
        order: Any = self.fields["order"]
        if project.model:
            model.queryset |= RiskModel.objects.filter(pk=project.model.pk)
        else:
            del self.fields["model"]
            order.choices = [choice for choice in ORDERS if choice[0] != Order.RISK]
        if not project.is_assisted:
            del self.fields["order"], self.fields["retrain_every"]


class ProjectForm(PoliciesForm, GuideFields, SettingsForm):
    gold_every = pass_percent = closed = based_on = None  # type: ignore[assignment]
    is_test_set = forms.BooleanField(
        label="A test set",
        required=False,
        help_text="Its policies are drawn at random and read whole, with no suggestions. Nothing is trained on it.",
    )
    draw = forms.IntegerField(
        label="Draw at random",
        required=False,
        min_value=1,
        help_text="Take only this many of those policies. Optional.",
    )
    scheme = forms.ChoiceField(
        initial=TOSDR,
        choices=[
            (TOSDR, "ToS;DR: good, neutral, bad or blocker, with a case"),
            (OPP, "OPP-115: any of twelve categories, by segment"),
            (OWN, "Classes of your own"),
        ],
    )
    multi_label = forms.BooleanField(label="An item may have several classes", required=False)
    by_segment = forms.BooleanField(label="Label paragraphs and lists whole, not sentences", required=False)
    blind_percent = forms.IntegerField(
        label="Blind share, %",
        min_value=0,
        max_value=100,
        initial=10,
        help_text="This share of items is shown with no suggestion, to check that annotators are not led.",
    )
    suggester = forms.CharField(label="Suggestions by", max_length=250, initial=DEFAULT, required=False)

    def __init__(self, *args: Any, source: Collection | None, **kwargs: Any) -> None:
        super().__init__(*args, among=policies_of(source), **kwargs)
        self.source = source
        self.initial["model"] = reader_model()
        self.offers_suggesters = len(SUGGESTERS) > 1
        self.fields["suggester"].help_text = " ".join(f"{one.name}: {one.description}." for one in SUGGESTERS.values())

    def clean_suggester(self) -> str:
        try:
            return str(parse_suggester(self.cleaned_data["suggester"]))
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if data["is_test_set"] and not data["draw"]:
            self.add_error("draw", "Say how many policies the test set draws.")
        elif (data["draw"] or 0) > data["policies"].count():
            self.add_error("draw", f"There are only {data['policies'].count()} policies to draw from.")
        if data["scheme"] == TOSDR:
            draft = schemes.risk_draft(self.source, data["model"])
        elif data["scheme"] == OPP:
            draft = Draft(opp115.SCHEME.title, opp115.SCHEME.categories, multi_label=True)
        else:
            draft = Draft(data["name"], self.parsed("classes", schemes.parse_classes), data["multi_label"])
        self.draft = self.guided(draft) if draft.classes else draft
        return data

    def project(self) -> Project:
        data = self.cleaned_data
        names = ("name", "annotators", "order", "retrain_every", "blind_percent", "is_test_set", "suggester")
        project = Project(source=self.source, task=Task.RISKS, model=data["model"], **{one: data[one] for one in names})
        if data["scheme"] != TOSDR:
            project.task, project.model = Task.CATEGORIES, None
            project.by_segment = data["scheme"] == OPP or data["by_segment"]
            project.order = Order.UNCERTAINTY if project.order == Order.RISK else project.order
        return project
