from django.urls import path

from annotations.trends.views import changes, comparing, samples, trends

app_name = "trends"
urlpatterns = [
    path("changes/", changes.changes, name="changes"),
    path("changes/feed.atom", changes.feed, name="feed"),
    path("changes/scan/", changes.scan, name="scan"),
    path("services/<int:pk>/", changes.timeline, name="timeline"),
    path("compare/", comparing.compare, name="compare"),
    path("compare/table/", comparing.table, name="table"),
    path("prevalence/", trends.trends, name="list"),
    path("prevalence/new/", trends.new, name="new"),
    path("prevalence/<int:pk>/", trends.trend, name="trend"),
    path("prevalence/<int:pk>/update/", trends.update, name="update"),
    path("prevalence/<int:pk>/delete/", trends.delete, name="delete"),
    path("prevalence/<int:pk>/clauses/", trends.point, name="point"),
    path("prevalence/<int:pk>/files/<name>", trends.file, name="file"),
    path("samples/<int:pk>/", samples.sample, name="sample"),
    path("samples/<int:pk>/next/", samples.next_question, name="next"),
    path("questions/<int:pk>/", samples.question, name="question"),
]
