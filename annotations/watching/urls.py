from django.urls import path

from annotations.watching import views

app_name = "watching"
urlpatterns = [
    path("", views.watches, name="list"),
    path("new/", views.new, name="new"),
    path("<int:pk>/", views.watch, name="watch"),
    path("<int:pk>/check/", views.check, name="check"),
    path("<int:pk>/pause/", views.pause, name="pause"),
    path("<int:pk>/interval/", views.interval, name="interval"),
    path("<int:pk>/stop/", views.stop, name="stop"),
]
