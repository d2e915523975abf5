from django import forms

from annotations.accounts.models import User
from annotations.operations.people import ROLES


class PersonForm(forms.ModelForm):
    role = forms.ChoiceField(choices=[(role, ROLES[role]) for role in ("member", "admin")])

    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}
