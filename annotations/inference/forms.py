from django import forms

from annotations.datasets.models import Snapshot
from summarizers.catalog import RISK_MODELS

NAME_HELP = "Small letters, digits and hyphens. Experiments and commands call it by this."


class SnapshotField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Snapshot) -> str:
        return f"{obj.dataset}, {obj.created:%d %b %Y %H:%M} ({', '.join(filter(None, [str(obj), obj.protocol]))})"


class TrainingForm(forms.Form):
    snapshot = SnapshotField(
        Snapshot.objects.select_related("dataset__collection").defer("cases").order_by("protocol", "-id"),
        empty_label=None,
        help_text="A locked test split is left out.",
    )
    method = forms.ChoiceField(
        choices=[(name, f"{name}: {method.description}") for name, method in RISK_MODELS.items()], initial="contextual"
    )
    options = forms.CharField(required=False, help_text="Optional, such as epochs=5. They are listed below.")
    name = forms.CharField(required=False, help_text=f"Optional. {NAME_HELP}")
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**31 - 1)


class ModelFileForm(forms.Form):
    file = forms.FileField(label="Model file", widget=forms.FileInput({"accept": ".safetensors"}))
    name = forms.CharField(help_text=NAME_HELP)
