from typing import Any

from django import forms

from annotations.datasets.queries import all_datasets
from annotations.inference.queries import trained_names
from summarizers import catalog
from summarizers.budget import Budget
from summarizers.errors import BadInput
from summarizers.evaluation.plan import CORRECTIONS, MOST_FOLDS, MOST_SEEDS, Plan


class ExperimentForm(forms.Form):
    dataset = forms.ModelChoiceField(all_datasets(), empty_label=None)
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    more_systems = forms.CharField(
        label="Systems with options",
        required=False,
        help_text="Separated by commas, such as tfidf-rf:c=4, upper-bound:whole=true",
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

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._trained = trained_names()
        systems = [catalog.parse_system(name, self._trained) for name in catalog.system_names(self._trained)]
        # A trained model's bare name is one of its selections again, and a classifier is scored with any of them.
        self.offered = [system for system in systems if system.summarises and system.name != system.trained]
        self.fields["systems"].choices = [(system.name, system.name) for system in self.offered]  # type: ignore[attr-defined]

    @staticmethod
    def initial_for(plan: Plan) -> dict[str, Any]:
        budget = plan.budgets[0]
        return {
            "systems": [system.name for system in plan.systems if not system.options],
            "more_systems": ", ".join(system.name for system in plan.systems if system.options),
            "amount": f"{budget.amount:g}",
            "unit": budget.unit,
            "folds": plan.folds,
            "seeds": plan.seeds,
            "correction": plan.correction,
        }

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                systems = catalog.parse_systems(",".join([*data["systems"], data["more_systems"]]), self._trained)
                budget = Budget.parse(data["amount"], data["unit"])
                data["plan"] = Plan(tuple(systems), (budget,), data["folds"], data["seeds"], data["correction"])
            except BadInput as error:
                raise forms.ValidationError(str(error)) from None
        return data
