from django import forms

from annotations.corpus.models import Policy
from annotations.datasets.actions import NAME_LENGTH
from annotations.watching.models import ADDRESS_LENGTH, MOST_HOURS, USUAL_HOURS


def hours_field() -> forms.IntegerField:
    return forms.IntegerField(label="Hours between checks", min_value=1, max_value=MOST_HOURS, initial=USUAL_HOURS)


class WatchForm(forms.Form):
    address = forms.CharField(
        label="Web address",
        max_length=ADDRESS_LENGTH,
        widget=forms.TextInput({"inputmode": "url"}),
        help_text="Of a policy, or of an archive: a git repository, a bundle or a zip.",
    )
    dataset = forms.CharField(
        required=False,
        max_length=NAME_LENGTH,
        help_text="For an archive, the dataset to make or add to. Leave it empty for a policy.",
    )
    hours = hours_field()
    policy = forms.ModelChoiceField(Policy.objects.exclude(current=None), required=False, widget=forms.HiddenInput)


class IntervalForm(forms.Form):
    hours = hours_field()
    was = forms.IntegerField(widget=forms.HiddenInput)
