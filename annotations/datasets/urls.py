from django.urls import path

from annotations.datasets import views

app_name = "datasets"
urlpatterns = [
    path("", views.datasets, name="list"),
    path("import/", views.upload, name="import"),
    path("<int:pk>/", views.dataset, name="dataset"),
    path("<int:pk>/lock/", views.lock, name="lock"),
    path("<int:pk>/points/", views.points, name="points"),
    path("snapshots/<int:pk>/", views.snapshot, name="snapshot"),
]
