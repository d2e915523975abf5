from django.contrib.auth.views import LogoutView
from django.urls import path

from annotations.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("signed-in/", views.signed_in, name="signed-in"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("tokens/", views.manage_tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("setup/<str:token>/", views.first_admin, name="first-admin"),
]
