from django.urls import path

from annotations.studies import participant_views as views

app_name = "participate"
urlpatterns = [
    path("me/<slug:token>/answer/", views.answer, name="answer"),
    path("me/<slug:token>/withdraw/", views.withdraw, name="withdraw"),
    path("me/<slug:token>/", views.task, name="task"),
    path("<slug:code>/", views.enter, name="enter"),
]
