from django.urls import path

from annotations.experiments import views

app_name = "experiments"
urlpatterns = [
    path("", views.experiments, name="list"),
    path("new/", views.launch, name="launch"),
    path("<int:pk>/", views.experiment, name="experiment"),
    path("<int:pk>/files/<str:name>", views.file, name="file"),
    path("<int:pk>/scores/", views.add_scores, name="scores"),
    path("<int:pk>/segments/", views.segments, name="segments"),
    path("<int:pk>/policies/", views.policies, name="policies"),
    path("<int:pk>/policies/<int:contract>/", views.policy, name="policy"),
]
