"""The API's reference page keeps the order of these resources."""

from django.urls import path, re_path

from annotations.articles import api as articles
from annotations.corpus import api as corpus
from annotations.datasets import api as datasets
from annotations.experiments import api as experiments
from annotations.exports import api as exports
from annotations.inference.api import findings, models, reading, systems
from annotations.labels import api as labels
from annotations.operations import api as operations
from annotations.operations import delete_api, policy_api
from annotations.own_cases import api as own_cases
from annotations.portal import api as portal
from annotations.rest import errors, jobs, reference, site
from annotations.studies.api import parts, results, studies
from annotations.trends.api import changes, trends
from annotations.watching import api as watching
from annotations.workbench.api import items, people, prelabels, projects, versions
from annotations.workbench.api.labels import Labels
from annotations.writing import api as writing

RESOURCES = (
    *(site.Site, site.Me, jobs.Jobs),
    *(corpus.Services, corpus.Policies, corpus.Versions, versions.Changes),
    *(reading.Summaries, reading.Scores, reading.Categories),
    *(datasets.Datasets, datasets.Downloads, datasets.Snapshots, datasets.Contracts, labels.Points, labels.Cases),
    *(
        datasets.References,
        Labels,
        projects.Projects,
        projects.Editions,
        people.Members,
        people.Invitations,
        items.Items,
        prelabels.Prelabels,
    ),
    *(watching.Watches, watching.Checks),
    *(own_cases.OwnCases, own_cases.Candidates, findings.Findings),
    *(trends.Trends, trends.Samples, trends.SampleQuestions, changes.Comparisons, changes.MaterialChanges),
    *(writing.WritingTasks, writing.Drafts),
    *(models.Models, models.PracticeModels, articles.ArticleSets, articles.Articles),
    *(systems.Systems, systems.OutsideSystems),
    *(experiments.Presets, experiments.Experiments, experiments.Outcomes),
    *(studies.Studies, parts.StudyPolicies, parts.Conditions, parts.Stimuli, parts.Questions),
    *(results.Participants, results.Ratings),
    *(exports.Exports, policy_api.ServiceNames, policy_api.PolicyNames),
    *(operations.People, operations.AuditEntries, delete_api.Deleting, portal.Demo),
)

app_name = "api"
urlpatterns = [
    path("schema/", reference.openapi, name="schema"),
    path("docs/", reference.page, name="reference"),
    *(route for resource in RESOURCES for route in resource.urls("v1/")),
    re_path("", errors.no_route),
]
