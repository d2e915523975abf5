from django.urls import path

from annotations.inference import model_views, views

app_name = "inference"
urlpatterns = [
    path("read/<int:pk>/", views.read_version, name="read-version"),
    path("read/service/<int:pk>/", views.read_service, name="read-service"),
    path("models/", model_views.models, name="models"),
    path("models/train/", model_views.train, name="train"),
    path("models/import/", model_views.upload, name="import"),
    path("models/<int:pk>/", model_views.model, name="model"),
    path("models/<int:pk>.safetensors", model_views.download, name="download"),
    path("models/<int:pk>/promote/", model_views.promote, name="promote"),
]
