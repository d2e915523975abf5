from django.urls import path

from annotations.inference import views

app_name = "inference"
urlpatterns = [
    path("read/<int:pk>/", views.read_version, name="read-version"),
    path("read/service/<int:pk>/", views.read_service, name="read-service"),
    path("models/", views.models, name="models"),
    path("models/<int:pk>/", views.model, name="model"),
]
