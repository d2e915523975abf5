from django.urls import path

from annotations.operations import delete_views, views

app_name = "operations"
urlpatterns = [
    path("site/", views.workers, name="workers"),
    path("site/audit/", views.audit_log, name="audit"),
    path("site/people/", views.everyone, name="people"),
    path("site/people/<int:pk>/role/", views.change_role, name="change-role"),
    path("site/people/<int:pk>/link/", views.reset_password, name="reset-password"),
    path("site/people/<int:pk>/delete/", delete_views.person, name="delete-person"),
    path("site/policies/<int:pk>/delete/", delete_views.policy, name="delete-policy"),
    path("site/datasets/<int:pk>/delete/", delete_views.dataset, name="delete-dataset"),
    path("accounts/reset/<str:uidb64>/<str:token>/", views.SetPassword.as_view(), name="set-password"),
]
