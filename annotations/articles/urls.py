from django.urls import path

from annotations.articles import views

app_name = "articles"
urlpatterns = [
    path("new/", views.new, name="new"),
    path("<int:pk>/", views.article_set, name="set"),
    path("<int:pk>/<slug:step>/", views.step, name="step"),
    path("one/<int:pk>/text/", views.article, name="article"),
]
