from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.datasets.models import Dataset
from annotations.experiments.models import Experiment
from annotations.inference.models import ExternalSystem
from annotations.jobs.models import Job
from annotations.operations.deleting.preview import Deletion, Dependents, counted, erase, named
from annotations.operations.deleting.projects import PROJECT, work_in
from annotations.operations.deleting.texts import DATASET
from annotations.portal.tasks import SetUpDemo, SetUpDemoStudies
from annotations.studies.models import Participant, Study
from annotations.studies.tasks import AnalyseStudy
from annotations.trends.models import Question
from annotations.workbench.models import Project
from annotations.workbench.tasks import ProjectTask
from summarizers.errors import BadInput


def _projects(demo: Dataset) -> QuerySet[Project]:
    return Project.objects.filter(source=demo.collection).order_by("pk")


def _peoples_work(demo: Dataset) -> list[str]:
    visitors = Participant.objects.filter(study__demo=True, study__simulated=False)
    verdicts = counted(verdict=Question.objects.filter(sample__dataset=demo).exclude(verdict=None))
    return [
        *work_in(_projects(demo)),
        *verdicts,
        *(f"The answers of {phrase}" for phrase in counted(participant=visitors)),
    ]


def _built_on(demo: Dataset) -> list[str]:
    """The demo's own project and experiment are the first of each, and no person started the experiment."""
    experiments = Experiment.objects.filter(Q(dataset=demo) | Q(training_snapshot__dataset=demo)).order_by("pk")
    own = experiments.filter(job__created_by=None).values_list("pk", flat=True).first()
    return [
        *named("Projects", _projects(demo)[1:]),
        *named("Experiments", experiments.exclude(pk=own or 0)),
        *named("Uploaded outputs", ExternalSystem.objects.filter(dataset=demo)),
    ]


def _preview(demo: Dataset) -> Dependents:
    own, projects, studies = DATASET.preview(demo), _projects(demo), Study.objects.filter(demo=True)
    built = Study.objects.filter(demo=False, policies__service__collection=demo.collection).distinct()
    return Dependents(
        lost=list(
            dict.fromkeys([*named("Projects", projects), *named("Studies", studies), *_peoples_work(demo), *own.lost])
        ),
        kept=["Models that were trained on it", *named("Studies, with their own copy of the text", built)],
        obstacles=[(thing, reason) for thing, reason in own.obstacles if thing not in projects],
    )


def _remove(demo: Dataset) -> None:
    studies, projects = Study.objects.filter(demo=True), list(_projects(demo))
    jobs = (
        Job.objects.of(SetUpDemo, SetUpDemoStudies)
        | Job.objects.of(AnalyseStudy, study__in=list(studies.values_list("pk", flat=True)))
        | Job.objects.of(ProjectTask, project__in=[project.pk for project in projects])
    )
    erase(studies)
    for project in projects:
        PROJECT.remove(project)
    DATASET.remove(demo)
    jobs.delete()


DEMO = Deletion("demo", Dataset.objects.filter(collection__invented=True), _preview, _remove, "portal:home")


@transaction.atomic
def remove_unused_demo() -> None:
    """Nothing is shown first, so the demo goes only if no one has labelled in it, answered it or built on it."""
    for demo in DEMO.rows.all():
        if work := [*_built_on(demo), *_peoples_work(demo)]:
            raise BadInput(f"People have worked on the demo. {'. '.join(work)}. Remove it on the site's home page.")
        DEMO.delete(demo)
