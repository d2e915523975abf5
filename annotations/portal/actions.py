"""The demo: ten invented services with model-written labels, and an experiment, a project and two studies on them."""

from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from annotations.corpus.models import Service
from annotations.datasets.models import Dataset
from annotations.experiments.models import Experiment
from annotations.inference.models import RiskModel, Summary
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from annotations.portal.models import DemoOffer
from annotations.studies.models import Status, Study
from annotations.workbench.models import Project

DEMO_NAME = "demo"
DEMO_FOLDER = Path(__file__).with_name("demo")
DEMO_CREDIT = "Invented services, written for PrivSum's demo and model-labelled. No figure on them is evidence."


def demo_dataset() -> Dataset | None:
    return Dataset.objects.filter(collection__invented=True).select_related("collection").first()


def demo_study() -> Study | None:
    """The one that a visitor can take."""
    return Study.objects.filter(demo=True, status=Status.OPEN).first()


@transaction.atomic
def offer_demo() -> Job | None:
    """Queue the demo, if the site is empty and has never had it."""
    if DemoOffer.objects.exists() or Service.objects.exists():
        return None
    return DemoOffer.objects.create(job=enqueue("demo", "Set up the demo", {})).job


@transaction.atomic
def remove_demo() -> None:
    """Remove it with its studies and the experiments run on it. A model or a study that someone made from it stays."""
    dataset = demo_dataset()
    if dataset is None:
        return
    experiments = Experiment.objects.filter(Q(dataset=dataset) | Q(training_snapshot__dataset=dataset))
    studies, projects = Study.objects.filter(demo=True), Project.objects.filter(source=dataset.collection)
    jobs = (
        Q(pk__in=list(experiments.values_list("job", flat=True)))
        | Q(kind__in=["demo", "demo-studies"])
        | Q(kind="study-report", arguments__study__in=list(studies.values_list("pk", flat=True)))
        | Q(kind__in=["snapshot", "lock"], arguments__dataset=dataset.pk)
        | Q(kind__startswith="project-", arguments__project__in=list(projects.values_list("pk", flat=True)))
    )
    studies.delete()
    Summary.objects.filter(outcome__experiment__in=experiments).delete()
    experiments.delete()
    Job.objects.filter(jobs).delete()
    models = RiskModel.objects.filter(snapshot__dataset=dataset)
    files = set(models.values_list("file", flat=True))
    models.filter(origin=RiskModel.Origin.FOLD).delete()
    models.update(snapshot=None)
    dataset.snapshots.all().delete()
    dataset.collection.delete()
    unused = files - set(RiskModel.objects.filter(file__in=files).values_list("file", flat=True))
    transaction.on_commit(lambda: list(map(default_storage.delete, unused)))
