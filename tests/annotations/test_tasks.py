"""Every task keeps one contract, and opens from the arguments that 0.1.0 stored for its kind."""

import json
from dataclasses import FrozenInstanceError, asdict
from pkgutil import resolve_name
from typing import get_type_hints

import pytest

from annotations.articles.models import ArticleSet
from annotations.corpus.models import Segmentation
from annotations.datasets.models import Dataset
from annotations.datasets.tasks import LockTestSplit, TakeSnapshot
from annotations.experiments.actions import launch
from annotations.inference.actions import shipped_model, submit_training
from annotations.inference.models import PracticeModel
from annotations.jobs.actions import enqueue, retry
from annotations.jobs.leases import Lease
from annotations.jobs.models import QUEUES, Job
from annotations.jobs.tasks import TASKS
from annotations.own_cases.models import OwnCase
from annotations.studies.models import Study
from annotations.trends.actions import ask
from annotations.trends.population import scan_for
from annotations.workbench.models import Project
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.presentation import Presentation
from summarizers.systems.budget import Budget
from summarizers.systems.system import parse_systems
from tests.support import DEMO, finished

SOURCE = {"name": DEMO.name, "path": str(DEMO)}
IMPORT = {
    "source": SOURCE,
    "name": "terms",
    **dict.fromkeys(["layout", "aligner", "credit", "licence"], ""),
    "hints": {"columns": {}, "classes": {}, "categories": False},
    "dry_run": False,
}


def stored_by_0_1_0(dataset):
    snapshot, model, segmentation = dataset.snapshots.get().pk, shipped_model().pk, Segmentation.objects.first()
    classifier = PracticeModel.objects.get(pk=finished(submit_training("svm-tfidf", dataset)).result["model"]).pk
    plan = Plan(tuple(parse_systems("lead")), (Budget(1, "sentences"),))
    experiment = {"experiment": launch(dataset, plan, inline=True).pk}
    articles = {"articles": ArticleSet.objects.create(name="news", source=SOURCE, lemmas=0, bigrams=0).pk}
    project, study = {"project": Project.objects.create(name="p").pk}, {"study": Study.objects.create(name="s").pk}
    contract, on, part = {"segmentations": [segmentation.pk]}, {"dataset": dataset.pk}, {"source": "a", "rounds": [0]}
    documents, named = {"sources": [SOURCE], "url": "", "service": "", "title": ""}, {"name": "mine", "seed": 0}
    budget = {"amount": 6, "unit": "sentences"}
    return [
        ("documents", documents),
        ("documents", documents | {"policy": segmentation.version.policy_id}),
        ("fetch", {"url": "https://example.com/"}),  # It came after 0.1.0.
        ("score", contract | {"key": "k", "model": model}),
        ("sort", contract | {"key": "k", "classifier": classifier, "matcher": None}),
        ("summary", contract | {"system": "default", "model": model, "classifier": None, "budget": budget}),
        ("import", IMPORT),
        ("download", {"what": "tosdr", "name": "tosdr"}),
        ("tosdr-service", {"service": "acme", "name": "tosdr"}),
        ("snapshot", on),
        ("lock", on | {"share": 0.2}),
        ("train", on | named | {"method": "tfidf", "snapshot": snapshot, "own_lines": False}),
        ("train-matcher", articles | named | {"options": {"epochs": 1}}),
        ("import-model", {"source": SOURCE, "name": "mine"}),
        ("outputs", on | {"source": SOURCE, "name": "theirs", "trained_on": ["acme"]}),
        ("predictions", {"snapshot": snapshot, "model": model, "then": ""}),
        *((kind, {}) for kind in ("experiment", "demo", "demo-studies")),
        *((kind, part) for kind in ("experiment-task", "experiment-sorting")),
        ("scores", experiment | {"source": SOURCE}),
        ("experiment-verdicts", experiment),
        *((kind, articles) for kind in ("filter", "candidates")),
        ("synonyms", articles | {"vectors": ""}),
        ("translate", articles | {"languages": ["de"], "translator": "t"}),
        *((kind, project) for kind in ("project-pool", "project-follow", "project-quality")),
        ("project-stock", project | {"policies": [1]}),
        ("project-rank", project | {"rescore": True}),
        ("project-release", project | {"dataset": "labels"}),
        ("study-stimuli", study | {"conditions": []}),
        ("study-report", study),
    ]


def test_every_task_opens_as_it_was_stored_and_has_a_handler_that_takes_it(practices):
    stored = stored_by_0_1_0(practices)
    stored.append(("reread", {"policies": [1], "what": "Acme"}))
    stored.append(("experiment-tables", dict(stored)["experiment-verdicts"] | {"presentation": asdict(Presentation())}))
    stored.append(("own-case", {"case": OwnCase.objects.create(examples=[]).pk, "after": None, "is_sample": False}))
    stored.append(("pretrain", {"name": "mine", "options": {}, "dataset": practices.pk, "snapshot": None, "seed": 0}))
    chat = {"model": "chat:model=m"}
    stored.append(("project-prelabel", dict(stored)["project-pool"] | chat))
    stored.append(("project-lot", dict(stored)["project-stock"] | {"first": 0, "draw": 0, "name": "part 1 of 2"}))
    stored.append(("study-judge", dict(stored)["study-report"] | chat | {"further": 0, "reads_policies": False}))
    stored += [(kind, {"parcel": SOURCE, "lease": "a"}) for kind in ("import-services", "import-versions")]
    stored += [(kind, {"check": 1, "address": "https://example.com/"}) for kind in ("watch-check", "watch-visit")]
    trend = ask(practices)
    stored.append(("findings", {"scans": [scan_for(trend).pk], "what": "all"}))
    stored.append(("prevalence", {"trend": trend.pk, "scan": scan_for(trend).pk}))
    assert {kind for kind, _ in stored} == TASKS.keys()
    for kind, arguments in stored:
        task = Job(kind=kind, arguments=arguments).task
        written = json.loads(json.dumps(task.to_json()))
        assert written.items() >= arguments.items() and TASKS[kind].from_json(written) == task
        assert task.queue in QUEUES and "object at" not in str(task)
        assert get_type_hints(resolve_name(task.handler)) == {"lease": Lease, "task": type(task), "return": type(None)}
        with pytest.raises(FrozenInstanceError):
            task.name = "another"


def test_an_import_that_failed_in_0_1_0_can_be_retried(transactional_db):
    job = Job.objects.create(kind="import", title="Import terms", arguments=IMPORT, queue="cpu", status="failed")
    retry(job)
    assert finished(job).error == "" and str(Dataset.objects.get()) == "terms"


def test_jobs_are_found_by_their_task_and_its_fields(practices):
    snapshot, lock = Job.objects.get(kind="snapshot"), enqueue(LockTestSplit(practices, 0.2))
    assert list(Job.objects.of(TakeSnapshot, LockTestSplit, dataset=practices)) == [lock, snapshot]
    assert not Job.objects.of(LockTestSplit, share=0.3)


def test_a_job_says_so_when_what_it_needs_has_been_deleted(transactional_db):
    job = Job.objects.create(kind="snapshot", arguments={"dataset": 7}, queue="cpu")
    assert finished(job).error == "The dataset that this job needs has been deleted."
