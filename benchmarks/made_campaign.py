"""These are scripts that fill a site as its people would. `python -m benchmarks.made_campaign STEP` runs one.

Django must be set up before the models are imported, so each function imports its own.
"""

import json
import sys
from random import Random
from typing import Any

from privsum_platform.startup import open_site

DATASET = "tosdr"


def work_off() -> None:
    """Do in this process what the workers would."""
    from annotations.jobs.models import Job, Status
    from workers.runner import run_job

    while job := Job.objects.filter(status=Status.QUEUED).order_by("id").first():
        run_job(job.pk)
    if failed := Job.objects.filter(status=Status.FAILED).first():
        sys.exit(failed.error)


def forget_snapshots() -> None:
    from annotations.datasets.models import Snapshot

    Snapshot.objects.all().delete()


def snapshot() -> None:
    from annotations.datasets.queries import dataset_named
    from annotations.datasets.tasks import TakeSnapshot
    from annotations.jobs.actions import enqueue

    enqueue(TakeSnapshot(dataset_named(DATASET)), inline=True)
    work_off()


def whole_project() -> None:
    project(one_in=1)


def retraining() -> None:
    from annotations.workbench.actions.projects import submit_retraining
    from annotations.workbench.models import Project

    submit_retraining(Project.objects.get())
    work_off()


def project(one_in: int = 10) -> None:
    """The project has one policy in so many."""
    from annotations.corpus.models import Collection
    from annotations.inference.actions import shipped_model
    from annotations.workbench.actions.projects import create_project
    from annotations.workbench.forms.policies import policies_of
    from annotations.workbench.models import Project, Task
    from annotations.workbench.schemes import risk_draft

    source, model = Collection.objects.get(name=DATASET), shipped_model()
    made = Project(name="Risks", task=Task.RISKS, annotators=2, source=source, model=model, retrain_every=0, seed=0)
    policies = policies_of(source).order_by("id")
    create_project(made, risk_draft(source, model), list(policies)[::one_in] if one_in > 1 else policies, user=None)
    work_off()


def labels() -> None:
    """Two annotators each label the first twentieth of the queue, and one time in ten go against the model."""
    from annotations.accounts.models import User
    from annotations.workbench.actions.claiming import MOST_AT_ONCE, claim
    from annotations.workbench.actions.saving import save_answers
    from annotations.workbench.models import Project, Role

    made, chance = Project.objects.get(), Random(0)
    for name in ("first", "second"):
        user = User.objects.create_user(name)
        member = made.members.create(user=user, role=Role.ANNOTATOR)
        for _ in range(made.items.count() // 20 // MOST_AT_ONCE):
            cards = claim(made.pk, user, member.pk, MOST_AT_ONCE).cards
            save_answers(made.pk, user, member.pk, [answer_to(card, chance) for card in cards])


def quality() -> None:
    from annotations.accounts.models import User
    from annotations.workbench.actions.quality import refresh_quality
    from annotations.workbench.models import Project
    from workers.runner import run_job

    job = refresh_quality(Project.objects.get(), None, User.objects.earliest("id"))
    assert job is not None
    run_job(job.pk)


def answer_to(card: dict[str, Any], chance: Random) -> dict[str, Any]:
    """Return what the workbench would send."""
    shown = card.get("suggestion")
    classes = ["good"] if chance.random() < 0.1 else shown["classes"] if shown else ["neutral"]
    place = {"item": card["id"], "text": card["text"], "edition": 1, "end": card["end"] - card["start"]}
    said = {"state": "labelled", "classes": classes, "shown": shown, "seconds": chance.uniform(1, 9)}
    return {"token": f"{chance.getrandbits(128):x}", **place, **said}


def keys() -> None:
    """Print what the pages' addresses and headers need. The reader's service is the same in any number of copies."""
    from annotations.accounts import tokens
    from annotations.accounts.models import Scope, User
    from annotations.corpus.models import Service
    from annotations.corpus.queries import current_segmentations
    from annotations.experiments.models import Experiment
    from annotations.inference.actions import shipped_model, submit_scoring
    from annotations.studies.models import Study
    from annotations.workbench import verdicts
    from annotations.workbench.models import Project
    from workers.runner import run_job

    admin = User.objects.get_or_create(username="admin", is_staff=True)[0]
    made, experiment = Project.objects.get(), Experiment.objects.latest("id")
    service = Service.objects.earliest("key")
    run_job(submit_scoring(shipped_model(), current_segmentations([service])[service.pk], admin).pk)
    text, member = made.texts.earliest("id"), made.members.earliest("id")
    ids = {
        "service": service,
        "policy": service.policies.earliest("id"),
        "dataset": experiment.dataset,
        "snapshot": experiment.snapshot,
        "experiment": experiment,
        "contract": experiment.outcomes.filter(contract__service=service).earliest("id").contract,
        "job": experiment.job,
        "project": made,
        "text": text,
        "member": member,
        "item": verdicts.disputed(made).earliest("id"),
        "study": Study.objects.get_or_create(name="Draft", experiment=experiment)[0],
    }
    secrets = {
        "admin": session_of(admin),
        "annotator": session_of(member.user),
        "token": tokens.issue(admin, "benchmark", Scope.READ)[1],
    }
    print(json.dumps({name: one.pk for name, one in ids.items() if one} | secrets))


def session_of(user: Any) -> str:
    from django.test import Client

    client = Client()
    client.force_login(user)
    return client.cookies["sessionid"].value


if __name__ == "__main__":
    open_site()
    steps: list[Any] = [forget_snapshots, snapshot, project, whole_project, labels, retraining, quality, keys]
    {step.__name__: step for step in steps}[sys.argv[1]]()
