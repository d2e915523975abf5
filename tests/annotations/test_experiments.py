import csv
import io
import json
import shutil
from statistics import fmean

import pytest
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import wilcoxon

from annotations.corpus.models import PolicyVersion
from annotations.datasets.queries import dataset_named
from annotations.experiments.actions import launch
from annotations.experiments.models import Experiment
from annotations.inference.actions import submit_training
from annotations.inference.queries import trained_names
from summarizers.budget import Budget
from summarizers.catalog import parse_systems
from summarizers.evaluation.plan import Plan
from tests.support import CALM, CLOSES, DEMO, POLICY, finished, work_off, write_corpus


def run(dataset, systems, budget=(3, "sentences"), **options):
    experiment = launch(dataset, Plan(tuple(parse_systems(systems, trained_names())), (Budget(*budget),), **options))
    work_off()
    return Experiment.objects.get(pk=experiment.pk)


def file(experiment, name):
    return bytes(experiment.files.get(name=name).content).decode()


def row(experiment, system, metric, reference=None):
    return next(
        one for one in experiment.results.rows if (one.system, one.metric, one.reference) == (system, metric, reference)
    )


def test_the_reported_figures_follow_from_the_stored_summaries(dataset):
    experiment = run(dataset, "tfidf-rf,lead", correction="bonferroni")
    points = [
        point for point in csv.DictReader((DEMO / "points.csv").open()) if point["classification"] in ("bad", "blocker")
    ]
    scorer, scores, hits = RougeScorer(["rouge1"], use_stemmer=True), {"tfidf-rf": [], "lead": []}, []
    for outcome in experiment.outcomes.order_by("contract__service__key"):
        summary = outcome.summary
        quotes = [point["quote"] for point in points if point["service"] == summary.service.key]
        spans = [PolicyVersion.objects.get(pk=version).text[start:end] for version, start, end in summary.spans]
        assert spans == summary.text.split("\n")
        scores[summary.system].append(scorer.score("\n".join(quotes), summary.text)["rouge1"].fmeasure)
        hits += [span in quotes for span in spans if summary.system == "tfidf-rf"]
    assert row(experiment, "lead", "rouge1", "quotes").mean == pytest.approx(fmean(scores["lead"]))
    assert row(experiment, "tfidf-rf", "precision").mean == pytest.approx(fmean(hits))
    (pair,) = experiment.results.family("3 sentences", "quotes", "rouge1")
    assert (pair.n, pair.p) == (10, pytest.approx(wilcoxon(scores["tfidf-rf"], scores["lead"]).pvalue))
    listed = [
        float(line["rouge1_quotes"])
        for line in csv.DictReader(io.StringIO(file(experiment, "scores.csv")))
        if line["system"] == "lead"
    ]
    assert listed == pytest.approx(scores["lead"])


def test_no_fold_model_has_seen_its_test_service_or_its_twin(import_folder, tmp_path):
    folder = shutil.copytree(DEMO, tmp_path / "twins")
    shutil.copytree(folder / "documents/dozewell", folder / "documents/twin")
    with (folder / "points.csv").open("a") as points:
        points.write("twin,,,,bad,We may retain your readings indefinitely,\n")
    import_folder(folder)
    seen = {
        one.summary.service.key: set(one.summary.model.card.services)
        for one in run(dataset_named("terms"), "tfidf-rf", folds=3).outcomes.all()
    }
    assert len(seen) == 11
    assert not [service for service, training in seen.items() if service in training]
    assert "twin" not in seen["dozewell"] and "dozewell" not in seen["twin"]


def test_the_same_run_twice_gives_the_same_files(dataset):
    first, second = (run(dataset, "tfidf-cf,random", (60, "words"), seeds=2, folds=2) for _ in range(2))
    for name in ("results.json", "scores.csv", "tables.tex", "quotes-60-words.svg"):
        assert file(first, name) == file(second, name)
    assert [row(first, system, "words").runs for system in ("tfidf-cf", "random")] == [2, 10]


def test_a_model_is_refused_on_its_own_training_services(dataset):
    finished(submit_training("tfidf", dataset, "mine"))
    experiment = run(dataset, "mine-rf,lead")
    assert "The leak guard refused this run: mine was trained on all 10" in experiment.job.error
    assert not experiment.outcomes.exists()


def test_training_services_are_left_out_for_every_system_even_when_renamed(dataset, import_folder, tmp_path):
    text = (DEMO / "documents/dozewell/privacy-notice.md").read_text()
    points = [("napper", "We may retain your readings indefinitely", "bad", ""), ("chirrupo", CLOSES, "bad", "")]
    import_folder(write_corpus(tmp_path, {"napper/a.md": text, "chirrupo/a.txt": POLICY}, points), "other")
    finished(submit_training("tfidf", dataset_named("other"), "mine"))
    experiment = run(dataset, "mine,lead")
    assert {one.n for one in experiment.results.rows} == {8}
    assert "left out of the test for every system: chirrupo, dozewell" in experiment.results.warnings[0]


def test_a_small_dataset_refuses_training_and_still_scores_baselines(import_folder, tmp_path):
    documents = {"a/t.txt": POLICY, "b/t.txt": CALM, "c/t.txt": "Nobody has read this one."}
    import_folder(
        write_corpus(tmp_path, documents, [("a", CLOSES, "bad", ""), ("b", "The gate is green.", "good", "")])
    )
    assert "too few independent services (2) for 5 folds" in run(dataset_named("terms"), "tfidf-rf").job.error
    experiment = run(dataset_named("terms"), "lead")
    assert (row(experiment, "lead", "rouge1", "quotes").n, row(experiment, "lead", "precision").n) == (1, 2)
    warnings = " ".join(experiment.results.warnings)
    assert "1 of the 2 services have no quotes reference" in warnings and "neither trained on nor tested: 1" in warnings


def test_an_admin_launches_from_the_form_and_downloads_the_report(dataset, admin_client):
    form = {"dataset": dataset.pk, "amount": "1/8", "unit": "ratio", "folds": 2, "seeds": 1, "correction": "holm"}
    assert "Did you mean" in admin_client.post("/experiments/new/", form | {"more_systems": "leed"}).text
    url = admin_client.post("/experiments/new/", form | {"systems": ["lead", "klsum"], "more_systems": "tfidf:c=2"}).url
    assert "Waiting for a worker" in admin_client.get(url).text
    work_off()
    assert "At ratio 0.125" in admin_client.get(url).text
    results = json.loads(admin_client.get(f"{url}files/results.json").content)
    assert {(one["system"], one["budget"]) for one in results["rows"]} == {
        ("lead", "ratio 0.125"),
        ("klsum", "ratio 0.125"),
        ("tfidf:c=2", None),
    }
    page = admin_client.get(f"{url}files/report.html").text
    assert 'src="data:image/svg+xml' in page and 'href="/' not in page and 'src="/' not in page
