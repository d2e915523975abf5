from dataclasses import replace
from typing import Any

from django import forms

from annotations.datasets.queries import all_datasets, holdings
from annotations.inference.forms import ENCODER_HELP
from annotations.inference.queries import stored_systems
from summarizers.errors import BadInput
from summarizers.evaluation.plan import AUTO, CORRECTIONS, MOST_FOLDS, MOST_SEEDS, OWN_LABELS, Plan
from summarizers.evaluation.results import REFERENCES, title_of_metric
from summarizers.metrics.registry import further_metrics
from summarizers.metrics.titles import STYLES
from summarizers.systems import registry
from summarizers.systems.budget import Budget
from summarizers.systems.system import parse_system, system_names

# A field that is left empty keeps the preset's value.
KEPT_IF_EMPTY = ("split", "against", "folds", "seeds", "correction")
FOR_SUMMARIES = (
    "amount",
    "unit",
    "against",
    "sample",
    "categories",
    "matcher",
    "metrics",
    "main_metric",
    "main_reference",
)


class ExperimentForm(forms.Form):
    """The form starts from a preset's plan, and keeps the parts of that plan for which it has no field."""

    dataset = forms.ModelChoiceField(all_datasets(), empty_label=None)
    split = forms.ChoiceField(label="Test on", required=False)
    train_on = forms.ModelChoiceField(all_datasets(), required=False, empty_label="Itself")
    more_systems = forms.CharField(
        label="Systems with options",
        required=False,
        help_text="Separated by commas, such as tfidf-rf:c=4, contextual-diverse:by_category=true",
    )
    amount = forms.CharField(label="Length", max_length=20, widget=forms.TextInput({"inputmode": "decimal"}))
    unit = forms.ChoiceField(
        label="Counted in",
        choices=[("words", "Words"), ("sentences", "Sentences"), ("ratio", "A share of the sentences")],
    )
    against = forms.ChoiceField(
        label="Score against",
        choices=[
            (AUTO, "Its labels, if any"),
            ("labels", "Its risk labels"),
            ("written", "Its written references"),
            ("source", "The source"),
        ],
        required=False,
    )
    sample = forms.IntegerField(
        label="Sample of services",
        min_value=1,
        required=False,
        help_text="Test on this many services, in place of folds.",
    )
    categories = forms.ChoiceField(label="Categories by", required=False)
    matcher = forms.ChoiceField(required=False, help_text="Only privbert-summ uses it.")
    encoder = forms.CharField(label="In PrivBERT’s place", required=False, max_length=200, help_text=ENCODER_HELP)
    metrics = forms.MultipleChoiceField(label="Further metrics", required=False, widget=forms.CheckboxSelectMultiple)
    folds = forms.IntegerField(min_value=2, max_value=MOST_FOLDS)
    seeds = forms.IntegerField(min_value=1, max_value=MOST_SEEDS)
    correction = forms.ChoiceField(choices=[(name, name.title()) for name in CORRECTIONS])
    main_system = forms.CharField(label="Main system", required=False, max_length=300, help_text="One of those above.")
    main_metric = forms.ChoiceField(label="Main metric", required=False)
    main_reference = forms.ChoiceField(
        label="Main reference",
        choices=[("", "The usual"), *((name, title[0].upper() + title[1:]) for name, title in REFERENCES.items())],
        required=False,
    )
    name = forms.CharField(required=False, max_length=200, help_text="Optional.")

    def __init__(self, data: Any, plan: Plan, initial: dict[str, Any]) -> None:
        self.plan, self._stored = plan, stored_systems()
        every = [parse_system(name, self._stored) for name in system_names(self._stored)]
        fitting = [
            system for system in every if bool(system.classifier) == plan.classifies and system.name != registry.CHAT
        ]
        self.standalone = [system for system in fitting if system.rewriter or not system.has_risk_model]
        by_model = [system for system in fitting if system not in self.standalone]
        self.models = {
            source: [one for one in by_model if one.source == source and one.selection and one.name != source]
            for source in dict.fromkeys(one.source for one in by_model)
        }
        offered = [system.name for systems in (self.standalone, *self.models.values()) for system in systems]
        names = [
            f"{one.name}-{registry.DEFAULT_SELECTION}" if one.name == one.trained else one.name for one in plan.systems
        ]
        own = {
            "systems": [name for name in names if name in offered],
            "more_systems": ", ".join(name for name in names if name not in offered),
            "amount": f"{plan.budgets[0].amount:g}",
            "unit": plan.budgets[0].unit,
            "sample": plan.sample or None,
            "categories": plan.categories,
            "metrics": plan.metric_names,
            "main_metric": plan.main_metric,
            **{name: getattr(plan, name) for name in KEPT_IF_EMPTY},
        }
        if plan.classifies or plan.by_category:
            own["dataset"] = next((dataset.pk for dataset in all_datasets() if holdings(dataset).categories), None)
        if plan.against_written:
            own["dataset"] = next((dataset.pk for dataset in all_datasets() if holdings(dataset).references), None)
        super().__init__(data, initial=own | {name: value for name, value in initial.items() if value})
        self.fields["systems"] = forms.MultipleChoiceField(choices=[(name, name) for name in offered], required=False)
        self._offer_choices([system.name for system in every if system.classifier])

    def _offer_choices(self, classifiers: list[str]) -> None:
        splits = [(AUTO, "Its published split, if any")] if self.plan.classifies else []
        matchers = [name for name, kind in self._stored.items() if kind == registry.MATCHER]
        any_metric = replace(self.plan, against=AUTO).testable
        choices = {
            "split": [*splits, ("folds", "Its folds"), ("test", "Its locked test split")],
            "categories": [("", "Its labels, if any"), *((name, name) for name in (OWN_LABELS, *classifiers))],
            "matcher": [("", "None"), *((name, name) for name in matchers)],
            "metrics": [(name, f"{name}: {entry.description}") for name, entry in further_metrics().items()],
            "main_metric": [
                ("", "The usual"),
                *((name, title_of_metric(name)) for name in [*any_metric, *further_metrics()] if name not in STYLES),
            ],
        }
        for name, own in choices.items():
            field: Any = self.fields[name]
            field.choices = own
        unused = {
            *(FOR_SUMMARIES if self.plan.classifies else ()),
            *(("amount", "unit") if len(self.plan.budgets) > 1 else ()),
        }
        for name in unused:
            del self.fields[name]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                data["plan"] = self.plan.with_options(
                    self._stored,
                    systems=",".join([*data["systems"], data["more_systems"]]),
                    budget=Budget.parse(data["amount"], data["unit"]) if "amount" in data else None,
                    metrics=",".join(data.get("metrics", ())),
                    encoder=data["encoder"],
                    matcher=data.get("matcher", ""),
                    train_on=str(data["train_on"] or ""),
                    sample=data.get("sample") or 0,
                    categories=data.get("categories", ""),
                    **{name: data.get(name, "") for name in ("main_metric", "main_reference", "main_system")},
                    **{name: data[name] or None for name in KEPT_IF_EMPTY if name in data},
                )
            except BadInput as error:
                raise forms.ValidationError(str(error)) from None
        return data
