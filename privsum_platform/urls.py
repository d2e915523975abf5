from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("annotations.portal.urls")),
    path("", include("annotations.inference.urls")),
    path("", include("annotations.operations.urls")),
    path("accounts/", include("annotations.accounts.urls")),
    path("api/", include("privsum_platform.api_urls")),
    path("articles/", include("annotations.articles.urls")),
    path("datasets/", include("annotations.datasets.urls")),
    path("experiments/", include("annotations.experiments.urls")),
    path("exports/", include("annotations.exports.urls")),
    path("jobs/", include("annotations.jobs.urls")),
    path("own-cases/", include("annotations.own_cases.urls")),
    path("policies/", include("annotations.corpus.urls")),
    path("projects/", include("annotations.workbench.urls")),
    path("projects/<int:pk>/writing/", include("annotations.writing.urls")),
    path("studies/", include("annotations.studies.urls")),
    path("take/", include("annotations.studies.participant_urls")),
    path("watching/", include("annotations.watching.urls")),
    path("trends/", include("annotations.trends.urls")),
    path("admin/", admin.site.urls),
]
handler400 = "annotations.rest.errors.bad_request"
handler500 = "annotations.rest.errors.server_error"
