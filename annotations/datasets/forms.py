from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotations.datasets.actions import NAME_LENGTH, check_name
from annotations.datasets.models import ALIGNERS
from summarizers.errors import BadInput
from summarizers.text.sources import is_zip


class ImportForm(forms.Form):
    archive = forms.FileField(label="Zip of the folder", widget=forms.FileInput({"accept": ".zip"}))
    name = forms.CharField(
        max_length=NAME_LENGTH, help_text="An existing dataset's name adds to it. Nothing is doubled."
    )
    aligner = forms.ChoiceField(
        choices=[
            ("", "The dataset's own, or locate for a new one"),
            *((name, f"{name}: {does}") for name, does in ALIGNERS.items()),
        ],
        required=False,
    )
    credit = forms.CharField(
        required=False, max_length=500, help_text="Who labelled it, and its licence. Models and reports repeat this."
    )
    dry_run = forms.BooleanField(label="Only check it, and store nothing", required=False)

    def clean_archive(self) -> UploadedFile:
        archive = self.cleaned_data["archive"]
        if not is_zip(archive.name):
            raise forms.ValidationError(
                f"{archive.name} is not a zip. Zip the folder that holds points.csv and documents."
            )
        return archive

    def clean_name(self) -> str:
        try:
            return check_name(self.cleaned_data["name"])
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None
