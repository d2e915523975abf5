from collections.abc import Sequence
from random import Random
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from annotations.accounts.models import User
from annotations.corpus.models import Policy
from annotations.jobs.actions import cancel, enqueue
from annotations.jobs.models import Job, Status
from annotations.workbench.actions.qualifying import mark_again
from annotations.workbench.actions.revising import store_edition
from annotations.workbench.models import Assignment, Order, Project, Step
from annotations.workbench.schemes import Draft
from annotations.workbench.tasks import CreateItems, CreatePool, MigrateLabels, ProjectTask, RankItems
from annotations.workbench.voiding import fingerprint
from summarizers.errors import BadInput
from summarizers.suggesters.registry import DEFAULT

SETTINGS = ("name", "annotators", "model_id", "order", "retrain_every", "gold_every", "pass_percent", "closed")

Policies = Sequence[Policy] | QuerySet[Policy]


@transaction.atomic
def create_project(project: Project, draft: Draft, policies: Policies, *, draw: int = 0, user: User | None) -> Project:
    """`project` is unsaved. With `draw`, that many of the policies are taken at random."""
    if project.is_test_set:
        project.order, project.model, project.blind_percent, project.retrain_every = Order.DOCUMENT, None, 100, 0
        project.suggester = DEFAULT
    ids = _ids(policies)
    if draw > len(ids):
        raise BadInput(f"There are only {len(ids)} policies to draw from, not {draw}.")
    project.save()
    store_edition(project, draft, "")
    _add(project, Random(project.seed).sample(ids, draw) if draw else ids, user)
    return project


@transaction.atomic
def create_pooled_project(project: Project, draft: Draft, *, user: User) -> Project:
    """`project` is unsaved, and names its experiment and pool. No model suggests anything, or it would judge itself."""
    project.order, project.model, project.blind_percent, project.retrain_every = Order.POOLED, None, 100, 0
    project.save()
    store_edition(project, draft, "")
    _submit(CreatePool(project), user)
    return project


@transaction.atomic
def add_policies(project: Project, policies: Policies, *, user: User | None) -> Job:
    return _add(project, _ids(policies), user)


def _ids(policies: Policies) -> list[int]:
    """A query may match a million, so its rows are not loaded."""
    return (
        list(policies.values_list("pk", flat=True)) if isinstance(policies, QuerySet) else [one.pk for one in policies]
    )


def _add(project: Project, policies: list[int], user: User | None) -> Job:
    if not policies:
        raise BadInput("There are no policies to label there. Add or import some first.")
    return _submit(CreateItems(project, policies), user)


def settings_of(project: Project) -> str:
    return fingerprint([getattr(project, name) for name in SETTINGS])


@transaction.atomic
def change_settings(project: Project, settings: dict[str, Any], *, based_on: str, user: User) -> None:
    project.lock()
    if based_on != settings_of(project):
        raise BadInput(
            "The settings were changed elsewhere after you opened them, so yours were not saved. "
            "These are the ones in force: make your change again."
        )
    changed = {name for name, value in settings.items() if getattr(project, name) != value}
    if more := settings.get("annotators", project.annotators) - project.annotators:
        project.items.update(wanted=F("wanted") + more)
        project.rewind()
    for name in changed:
        setattr(project, name, settings[name])
    project.save(update_fields=changed)
    if changed & {"model", "order"}:
        _submit(RankItems(project, rescore="model" in changed), user)
    if "pass_percent" in changed:
        mark_again(project)
    if "closed" in changed:
        follow_new_versions(user)


@transaction.atomic
def delete_project(project: Project) -> None:
    project.lock()
    work = (Step.objects.filter(item__project=project), project.items.exclude(ruling=None), project.requeues)
    if any(rows.exists() for rows in work):
        raise BadInput(f"{project} has labels. See what would be lost, and confirm, at projects/{project.pk}/delete/.")
    for job in Job.objects.unfinished().of(ProjectTask, project=project):
        cancel(job)
    Assignment.objects.filter(item__project=project).delete()
    project.editions.all().delete()
    project.delete()


def submit_retraining(project: Project, user: User | None = None) -> Job:
    """No job is added if one is waiting already, since that will see the same labels."""
    if not project.is_assisted:
        raise BadInput("A test set or a pool has no model to retrain.")
    waiting = Job.objects.of(RankItems, project=project).filter(status=Status.QUEUED).first()
    return waiting or enqueue(RankItems(project, rescore=False), user=user)


@transaction.atomic
def follow_new_versions(user: User | None) -> None:
    """Bring up to date every project with a policy that has changed. A pool stays with its experiment's snapshot."""
    for project in Project.objects.filter(closed=False).exclude(order=Order.POOLED):
        if project.texts.outdated().exists():
            _submit(MigrateLabels(project), user)


def _submit(task: ProjectTask, user: User | None) -> Job:
    task.project.job = job = enqueue(task, user=user)
    task.project.save(update_fields=["job"])
    return job
