from itertools import islice
from pathlib import PurePath
from typing import Any

from django import forms

from annotations.datasets.actions import NAME_LENGTH, check_name
from annotations.datasets.models import ALIGNERS, Dataset
from annotations.datasets.sources import source_key, unused_name
from summarizers.corpora.hints import ALL_ROLES, ROLES, Hints, pairs_in, value_key
from summarizers.corpora.preview import MOST_VALUES, Preview
from summarizers.errors import BadInput
from summarizers.types import CLASSES

ROLE_TITLES = {"note": "Plain-English line", "group": "Split group"}
UNLABELLED, CATEGORY = "none", "category"
MEANINGS = [("", "Choose…"), *((name, name) for name in CLASSES), (UNLABELLED, "No label")]


class ImportForm(forms.Form):
    archive = forms.FileField(label="File", help_text="A table, another tool's export, or a zip of a folder.")
    name = forms.CharField(
        required=False,
        max_length=NAME_LENGTH,
        help_text="The file's name, if left empty. With an existing dataset's name, you first see what would change.",
    )
    credit = forms.CharField(required=False, max_length=500, help_text="Who labelled it.")
    licence = forms.CharField(
        required=False, max_length=200, help_text="The credit and the licence appear in every export."
    )
    aligner = forms.ChoiceField(
        choices=[
            ("", "The dataset's own, or locate for a new one"),
            *((name, f"{name}: {does}") for name, does in ALIGNERS.items()),
        ],
        required=False,
    )
    classes = forms.CharField(
        label="What another tool's labels mean",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "Unfair=bad"}),
        help_text="One on each line. For a table, you can choose them in its preview instead.",
    )
    categories = forms.BooleanField(label="Take labels that are no class as categories", required=False)
    columns = forms.CharField(
        label="Which of another tool's fields is which",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": "label=verdict"}),
        help_text=f"One on each line. The roles are {', '.join(ALL_ROLES)}.",
    )
    keep_all = forms.BooleanField(label="Keep what looks like an error page or a bot wall in a history", required=False)
    dry_run = forms.BooleanField(label="Only check it, and store nothing", required=False)

    def choices(self) -> dict[str, Any]:
        """Return the arguments of `submit_import`, but for the file and the hints."""
        data = self.cleaned_data
        name = check_name(data["name"] or PurePath(data["archive"].name).stem)
        options = ("credit", "licence", "aligner", "dry_run", "keep_all")
        return {"name": name} | {option: data[option] for option in options}

    def hints(self) -> Hints:
        classes = pairs_in(self.cleaned_data["classes"].splitlines(), "Unfair=bad")
        columns = pairs_in(self.cleaned_data["columns"].splitlines(), "label=verdict")
        return Hints(columns, classes, self.cleaned_data["categories"])


class MappingForm(forms.Form):
    """The form asks for a column for each role, and a class for each value of the label's column.

    The commonest values have a field each, and `others` stands for all that are left open.
    """

    others = forms.ChoiceField(
        label="Every other value", choices=[*MEANINGS, (CATEGORY, "A category of that name")], required=False
    )

    def __init__(self, preview: Preview, data: Any) -> None:
        chosen = dict.fromkeys(ROLES, "") | preview.roles | data
        self._counts = counts = preview.values.get(chosen["label"], {})
        # Named after the column too, so that another column starts afresh.
        self.values = {f"{chosen['label']}-{number}": value for number, value in enumerate(islice(counts, MOST_VALUES))}
        guessed = {name: value_key(value) for name, value in self.values.items() if value_key(value) in CLASSES}
        super().__init__(guessed | chosen)
        columns = [("", "None"), *((column, column) for column in preview.columns)]
        for role in ROLES:
            label = ROLE_TITLES.get(role, role.capitalize())
            self.fields[role] = forms.ChoiceField(label=label, choices=columns, required=False)
        for name, value in self.values.items():
            label = f"{value} ({counts[value]:,} row{'s' * (counts[value] != 1)})"
            self.fields[name] = forms.ChoiceField(label=label, choices=MEANINGS, required=False)

    def roles(self) -> list[forms.BoundField]:
        return [self[role] for role in ROLES]

    def meanings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.values]

    def hints(self) -> Hints:
        if not self.is_valid():
            raise BadInput("Choose among the table's own columns.")
        data = self.cleaned_data
        if not data["text"]:
            raise BadInput("Choose the column that holds the sentences.")
        said = {value: value_key(value) for value in self._counts if value_key(value) in CLASSES}
        said |= {value: data[name] for name, value in self.values.items() if data[name]}
        meanings = dict.fromkeys(self._counts, data["others"]) | said
        if open_values := [value for value, meaning in meanings.items() if not meaning]:
            raise BadInput(f"Say what the label {open_values[0]!r} means, or what every other value does.")
        classes = {value: meaning.replace(UNLABELLED, "") for value, meaning in meanings.items() if meaning != CATEGORY}
        return Hints({role: data[role] for role in ROLES}, classes, data["others"] == CATEGORY)


class SourceForm(forms.Form):
    source = forms.ChoiceField(
        label="This file is",
        help_text="If this file corrects an earlier one, labels that it no longer has are withdrawn.",
    )

    def __init__(self, dataset: Dataset | None, file: str, shown: str, data: Any) -> None:
        super().__init__(data)
        stored = {one.key: one.name for one in dataset.imported_from.order_by("id")} if dataset else {}
        new = unused_name(file, dataset) if dataset and source_key(shown) in stored else shown
        names = (shown if key == source_key(shown) else name for key, name in stored.items())
        field: Any = self.fields["source"]
        field.choices = [*((name, f"A correction of {name}") for name in names), (new, f"A new source, called {new}")]
        field.initial = shown


class ServiceForm(forms.Form):
    service = forms.CharField(max_length=NAME_LENGTH, help_text="Its name, domain or id at tosdr.org.")
    name = forms.CharField(label="Into the dataset", max_length=NAME_LENGTH, initial="tosdr")
