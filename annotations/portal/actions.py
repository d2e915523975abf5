"""The demo: ten invented services with model-written labels, and an experiment, a project and two studies on them."""

from pathlib import Path

from django.db import transaction
from django.db.models import Q

from annotations.corpus.models import Service
from annotations.datasets.models import Dataset
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from annotations.operations.deleting import delete_dataset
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
    """Remove it with its studies, projects and experiments. A model or a study that someone made from it stays."""
    dataset = demo_dataset()
    if dataset is None:
        return
    studies, projects = Study.objects.filter(demo=True), Project.objects.filter(source=dataset.collection)
    jobs = (
        Q(kind__in=["demo", "demo-studies"])
        | Q(kind="study-report", arguments__study__in=list(studies.values_list("pk", flat=True)))
        | Q(kind__startswith="project-", arguments__project__in=list(projects.values_list("pk", flat=True)))
    )
    studies.delete()
    projects.delete()
    delete_dataset(dataset)
    Job.objects.filter(jobs).delete()
