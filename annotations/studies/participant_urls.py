from django.urls import URLPattern

app_name = "participate"
urlpatterns: list[URLPattern] = []
