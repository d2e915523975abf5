"""A form that starts a job."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from annotations.jobs.models import Job
from summarizers.errors import BadInput


def started(form: forms.Form, submit: Callable[[dict[str, Any]], Job]) -> HttpResponse | None:
    """The way to the job's page. None if the form is not valid, or if submitting it gave it an error."""
    if form.is_valid():
        try:
            return redirect(f"{submit(form.cleaned_data).get_absolute_url()}?follow")
        except BadInput as error:
            form.add_error(None, str(error))
    return None
