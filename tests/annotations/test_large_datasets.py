"""What happens only beyond some size is tested on the demo, with that size made small."""

import pytest

from annotations.experiments import report
from annotations.experiments.actions import launch
from annotations.experiments.models import Experiment, ReportFilePart
from annotations.inference.actions import submit_training
from annotations.inference.models import RiskModel
from annotations.jobs.actions import cancel, requeue, retry
from annotations.jobs.leases import Lease
from annotations.jobs.models import Job, Status
from summarizers.evaluation.plan import Plan
from summarizers.systems.budget import Budget
from summarizers.systems.system import parse_systems
from tests.annotations.test_experiments import file, run
from tests.support import finished, work_off
from workers.handlers.experiments import stages, summarising
from workers.runner import run_job

SYSTEMS = "tfidf-rf,common-cases,lead:length_of=tfidf-rf"


def figures(experiment):
    assert experiment.job.error == ""
    results = experiment.results
    return results.rows, results.comparisons, results.curves, results.warnings, file(experiment, "scores.csv")


def test_a_round_that_is_divided_trains_once_and_gives_the_same_figures(dataset, monkeypatch):
    whole = run(dataset, SYSTEMS, folds=2, seeds=2)
    monkeypatch.setattr(stages, "SERVICES_A_PART", 2)
    divided = run(dataset, SYSTEMS, folds=2, seeds=2)
    assert figures(divided) == figures(whole)
    assert (whole.job.children.count(), divided.job.children.count()) == (3 * 2, 3 * 2 * 3)
    assert RiskModel.objects.filter(origin="fold").count() == 2 * (2 * 2)


def test_a_divided_classifier_gives_the_same_figures(practices, monkeypatch):
    whole = run(practices, "svm-tfidf", split="folds", folds=2)
    monkeypatch.setattr(stages, "SERVICES_A_PART", 2)
    divided = run(practices, "svm-tfidf", split="folds", folds=2)
    assert figures(divided) == figures(whole) and divided.job.children.count() == 4
    assert len(set(divided.category_predictions.values_list("model"))) == 2


def test_a_share_that_is_given_to_another_worker_or_cancelled_counts_each_service_once(dataset, monkeypatch):
    whole = run(dataset, "tfidf-rf", folds=2)
    monkeypatch.setattr(stages, "SERVICES_A_PART", 2)
    job = launch(dataset, Plan(tuple(parse_systems("tfidf-rf")), (Budget(3, "sentences"),), folds=2)).job
    while job.children.count() <= 2:
        run_job(Job.objects.filter(status=Status.QUEUED).earliest("id").pk)
    taken, cancelled, *_ = job.children.filter(status=Status.QUEUED)
    outcomes = summarising._outcomes

    def taken_away(*arguments):
        requeue(Job.objects.filter(pk=taken.pk))
        return outcomes(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(summarising, "_outcomes", taken_away)
        run_job(taken.pk)
    assert Lease.claim(cancelled.pk)
    cancel(cancelled)
    assert finished(job).error == f"{cancelled.title}: this part was cancelled."
    retry(job)
    work_off()
    assert figures(Experiment.objects.get(job=job)) == figures(whole) and job.experiment.outcomes.count() == 10


def test_beyond_the_limit_a_model_learns_from_whole_services_and_says_so(dataset, settings):
    sizes = dict(dataset.snapshots.get().contracts.values_list("service__key", "sentences"))
    settings.PRIVSUM_TRAINING_SENTENCES = sum(sizes.values())
    assert finished(submit_training("tfidf", dataset, "all")).result["notes"] == []
    settings.PRIVSUM_TRAINING_SENTENCES = most = sum(sizes.values()) // 2
    (note,) = finished(submit_training("tfidf", dataset, "some")).result["notes"]
    everything, card = (RiskModel.objects.get(name=name).card for name in ("all", "some"))
    assert set(everything.services) == set(sizes) and "sample" not in everything.credit
    assert most <= card.sentences == sum(map(sizes.get, card.services)) < most + max(sizes.values())
    assert f"a random sample of {len(card.services)} of the 10 training services" in note and note in card.credit


def test_an_experiment_that_samples_its_training_services_still_tests_them_all(dataset, settings):
    settings.PRIVSUM_TRAINING_SENTENCES = dataset.snapshots.get().totals.sizes["sentences"] // 2
    experiment = run(dataset, "tfidf-rf")
    assert {one.n for one in experiment.results.rows} == {10} and "training sample" in experiment.results.signatures
    assert len([one for one in experiment.results.warnings if "tfidf learnt from a random sample" in one]) == 1
    for outcome in experiment.outcomes.all():
        services = outcome.summary.model.card.services
        assert len(services) < 8 and outcome.contract.service.key not in services


def test_a_long_file_downloads_whole_or_not_at_all(dataset, monkeypatch, admin_client):
    whole = run(dataset, "lead")
    monkeypatch.setattr(report, "PART_BYTES", 500)
    monkeypatch.setattr(report, "ROWS_AT_ONCE", 2)
    parted = run(dataset, "lead")
    for name in ("scores.csv", "summaries.jsonl"):
        response = admin_client.get(f"{parted.get_absolute_url()}files/{name}")
        assert response.streaming and response.getvalue().decode() == file(whole, name)
        assert name in response["Content-Disposition"]
    chunks = parted.files.get(name="scores.csv").chunks()
    next(chunks)
    parted.files.all().delete()
    with pytest.raises(ReportFilePart.DoesNotExist):
        next(chunks)
