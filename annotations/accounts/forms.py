from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotations.accounts.models import Scope, User
from annotations.accounts.tokens import MOST_DAYS, NAME_LENGTH, USUAL_DAYS


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].label = "Password again"
        self.fields["password2"].help_text = ""


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=NAME_LENGTH)
    scope = forms.TypedChoiceField(label="Access", choices=Scope, coerce=Scope, initial=Scope.READ)
    days = forms.IntegerField(label="Days it lasts", min_value=1, max_value=MOST_DAYS, initial=USUAL_DAYS)
