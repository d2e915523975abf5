from dataclasses import replace
from typing import Any

from django import forms

from annotations.datasets.queries import all_datasets
from annotations.inference.queries import trained_names
from summarizers import catalog
from summarizers.budget import Budget
from summarizers.errors import BadInput
from summarizers.evaluation.plan import CORRECTIONS, MOST_FOLDS, MOST_SEEDS, Plan


class ExperimentForm(forms.Form):
    """It starts from a preset's plan, and keeps the parts of that plan for which it has no field."""

    dataset = forms.ModelChoiceField(all_datasets(), empty_label=None)
    split = forms.ChoiceField(
        label="Test on", choices=[("folds", "Its folds"), ("test", "Its locked test split")], required=False
    )
    train_on = forms.ModelChoiceField(all_datasets(), required=False, empty_label="Itself")
    more_systems = forms.CharField(
        label="Systems with options",
        required=False,
        help_text="Separated by commas, such as tfidf-rf:c=4, contextual-diverse:text=plain",
    )
    amount = forms.CharField(label="Length", max_length=20, widget=forms.TextInput({"inputmode": "decimal"}))
    unit = forms.ChoiceField(
        label="Counted in",
        choices=[("words", "Words"), ("sentences", "Sentences"), ("ratio", "A share of the sentences")],
    )
    folds = forms.IntegerField(min_value=2, max_value=MOST_FOLDS)
    seeds = forms.IntegerField(min_value=1, max_value=MOST_SEEDS)
    correction = forms.ChoiceField(choices=[(name, name.title()) for name in CORRECTIONS])
    name = forms.CharField(required=False, max_length=200, help_text="Optional.")

    def __init__(self, data: Any, plan: Plan, initial: dict[str, Any]) -> None:
        self.plan, self._trained = plan, trained_names()
        every = [catalog.parse_system(name, self._trained) for name in catalog.system_names(self._trained)]
        self.baselines = [system for system in every if system.baseline]
        self.models = {
            source: [one for one in every if one.source == source and one.selection and one.name != source]
            for source in dict.fromkeys(one.source for one in every if not one.baseline)
        }
        offered = [system.name for systems in (self.baselines, *self.models.values()) for system in systems]
        names = [
            f"{one.name}-{catalog.DEFAULT_SELECTION}" if one.name == one.trained else one.name for one in plan.systems
        ]
        own = {
            "systems": [name for name in names if name in offered],
            "more_systems": ", ".join(name for name in names if name not in offered),
            "amount": f"{plan.budgets[0].amount:g}",
            "unit": plan.budgets[0].unit,
        }
        super().__init__(
            data, initial={"folds": plan.folds, "seeds": plan.seeds, "correction": plan.correction, **own, **initial}
        )
        self.fields["systems"] = forms.MultipleChoiceField(choices=[(name, name) for name in offered], required=False)
        if len(plan.budgets) > 1:
            del self.fields["amount"], self.fields["unit"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                data["plan"] = replace(
                    self.plan,
                    systems=tuple(
                        catalog.parse_systems(",".join([*data["systems"], data["more_systems"]]), self._trained)
                    ),
                    budgets=(Budget.parse(data["amount"], data["unit"]),) if "amount" in data else self.plan.budgets,
                    split=data["split"] or self.plan.split,
                    train_on=str(data["train_on"] or ""),
                    **{name: data[name] for name in ("folds", "seeds", "correction")},
                )
            except BadInput as error:
                raise forms.ValidationError(str(error)) from None
        return data
