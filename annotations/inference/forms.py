from typing import Any

from django import forms

from annotations.articles.models import ArticleSet
from annotations.datasets.models import Snapshot
from annotations.datasets.queries import all_datasets, snapshots_current_first
from summarizers.encoders.names import PRIVBERT, PRIVBERT_SUBSTITUTE
from summarizers.systems.registry import CHAT, CLASSIFIERS, PRETRAINING, REWRITER, REWRITING, RISK_MODELS, WRITERS

NAME_HELP = "Small letters, digits and hyphens. Experiments and commands call it by this."
ENCODER_HELP = (
    f"A Hugging Face encoder, or one that you pre-trained. {PRIVBERT_SUBSTITUTE} has PrivBERT’s architecture."
)


def with_options(method: str, options: str) -> str:
    return ":".join([method, *options.replace(",", " ").split()])


class SnapshotField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Snapshot) -> str:
        kind = "current" if obj.pk == obj.dataset.snapshot_id else obj.protocol
        return f"{obj.dataset}, {obj.created:%d %b %Y %H:%M} ({', '.join(filter(None, [str(obj), kind]))})"


class TrainingForm(forms.Form):
    snapshot = SnapshotField(
        snapshots_current_first(),
        empty_label=None,
        help_text="A locked test split is left out.",
    )
    method = forms.ChoiceField(
        choices=[
            (kind, [(name, f"{name}: {method.description}") for name, method in methods.items()])
            for kind, methods in (
                ("Risk models", RISK_MODELS),
                ("Category classifiers", CLASSIFIERS),
                ("Plain English", {REWRITER: REWRITING}),
                ("Encoders", {PRETRAINING.name: PRETRAINING}),
            )
        ],
    )
    options = forms.CharField(required=False, help_text="Optional, such as epochs=5. They are listed below.")
    name = forms.CharField(required=False, help_text=f"Optional. {NAME_HELP}")
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**31 - 1)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["snapshot"]
        offered = {str(one.pk): one for one in field.queryset}
        shown = offered.get(self.initial.get("snapshot", "")) or next(iter(offered.values()), None)
        has_only_categories = shown and shown.totals.categories and not shown.totals.sizes["risky"]
        self.initial.setdefault("method", "svm-tfidf" if has_only_categories else "contextual")


class ModelFileForm(forms.Form):
    file = forms.FileField(label="Model file", widget=forms.FileInput({"accept": ".safetensors"}))
    name = forms.CharField(help_text=NAME_HELP)


class MatcherForm(forms.Form):
    articles = forms.ModelChoiceField(ArticleSet.objects.filter(filtered=True).only("name"), empty_label=None)
    encoder = forms.CharField(initial=PRIVBERT, max_length=200, help_text=ENCODER_HELP)
    options = forms.CharField(required=False, help_text="Optional, such as epochs=5. They are listed below.")
    name = forms.CharField(required=False, help_text=f"Optional. {NAME_HELP}")
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**31 - 1)


class OutputsForm(forms.Form):
    file = forms.FileField(
        label="Outputs",
        widget=forms.FileInput({"accept": ".jsonl,.json,.csv,.tsv,.xlsx"}),
        help_text="JSON Lines or a table, with a service and a text in each row.",
    )
    dataset = forms.ModelChoiceField(all_datasets(), empty_label=None)
    name = forms.CharField(help_text=NAME_HELP)
    trained_on = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="The services that it was trained on, or the word none. Left empty, it is marked leakage unchecked.",
    )


class ChatForm(forms.Form):
    """The form has a field for each of the system's options."""

    name = forms.CharField(help_text=NAME_HELP)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for option in WRITERS[CHAT].options:
            shared: dict[str, Any] = {"initial": option.default, "help_text": f"{option.help}."}
            if isinstance(option.default, str):
                widget = forms.Textarea({"rows": 6}) if option.name == "prompt" else None
                self.fields[option.name] = forms.CharField(required=option.name != "url", widget=widget, **shared)
            else:
                kind: Any = forms.IntegerField if isinstance(option.default, int) else forms.FloatField
                self.fields[option.name] = kind(min_value=option.limits[0], max_value=option.limits[1], **shared)
        self.fields["url"].label = "Endpoint"

    def clean_prompt(self) -> str:
        return self.cleaned_data["prompt"].replace("\r\n", "\n")
