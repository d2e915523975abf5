from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from annotations.accounts import actions
from annotations.accounts.forms import NewAccountForm


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    extra_context = {"has_admin": actions.has_admin}


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("portal:home")
    success_message = "Your password has been changed."


def signed_in(request: HttpRequest) -> HttpResponse:
    """The least that a signed-in request can cost, which the benchmarks measure against."""
    return JsonResponse({})


@login_not_required
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    actions.check_first_admin_token(token)
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        login(request, actions.create_first_admin(token, form.cleaned_data["username"], form.cleaned_data["password1"]))
        return redirect("portal:home")
    return render(request, "accounts/first_admin.html", {"form": form})
