"""Pre-training as a job, and its encoder wherever one is named."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.datasets.actions import submit_lock
from annotations.inference.actions import submit_training
from annotations.inference.models import PracticeModel
from annotations.inference.queries import file_of, in_the_reader
from annotations.jobs.models import Job
from annotations.operations.deleting.texts import DATASET
from summarizers.encoders import masked_language
from summarizers.encoders.transformer import Encoder
from summarizers.errors import BadInput
from summarizers.systems.system import parse_system
from tests.annotations.test_articles import stopped_and_retried
from tests.annotations.test_experiments import run
from tests.support import DEMO, POLICY, finished, privsum, work_off
from workers.handlers.experiments import reporting
from workers.handlers.experiments.signatures import system_signature


@pytest.fixture
def method(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVSUM_CACHE", str(tmp_path / "cache"))
    return f"pretrain:encoder={tiny_encoder}:epochs=1:rate=0.01:tokens=32:batch=8"


def pretrained(method, data):
    job = finished(submit_training(method, data, "mine"))
    assert (job.error, job.queue) == ("", "gpu")
    return PracticeModel.objects.get(pk=job.result["model"])


def test_a_locked_split_is_left_out_even_of_an_earlier_snapshot_and_is_then_a_fair_test(practices, method):
    earlier = practices.snapshots.get()
    finished(submit_lock(practices, 0.2))
    practices.refresh_from_db()
    encoder = pretrained(method, earlier)
    assert practices.locked and encoder.card.services and not set(encoder.card.services) & set(practices.locked)
    results = run(practices, "privbert-class:encoder=mine:epochs=1", split="test").results
    assert not any("pre-trained" in warning for warning in results.warnings)
    assert encoder.sha256[:12] in results.signatures["system privbert-class:encoder=mine:epochs=1"]


def test_cards_and_reports_name_the_precision_even_if_workers_differ(practices, method, monkeypatch):
    monkeypatch.setenv("PRIVSUM_PRECISION", "float32")
    assert pretrained(method, practices).card.precision == "float32"
    assert "encoder precision" not in run(practices, "svm-tfidf", folds=2).results.signatures
    experiment = run(practices, "privbert-class:encoder=mine:epochs=1", folds=2)
    assert experiment.results.signatures["encoder precision"] == "float32"
    cards = [model.card for model in PracticeModel.objects.filter(origin=PracticeModel.Origin.FOLD)]
    assert {(card.method, card.precision) for card in cards} == {("privbert-class", "float32"), ("svm-tfidf", "")}
    assert run(practices, "bert-kmeans:encoder=mine", folds=2).results.signatures["encoder precision"] == "float32"
    parts = [{"encoder precision": "float32"}, {}, {"encoder precision": "bfloat16"}]
    assert reporting._signatures(experiment, parts)["encoder precision"] == "bfloat16, float32"


@pytest.mark.parametrize("system", ["privbert-class:encoder=mine:epochs=1", "bert-kmeans:encoder=mine"])
def test_a_report_says_how_many_of_its_services_the_encoder_has_read(practices, method, system):
    read = len(pretrained(method, practices).card.services)
    warnings = run(practices, system, folds=2).results.warnings
    assert any(f"mine was pre-trained on the text of {read} of the 8 test services" in one for one in warnings)


def test_a_stopped_job_goes_on_from_its_checkpoint(practices, method, monkeypatch):
    monkeypatch.setattr(masked_language, "CHECKPOINT_SECONDS", 0)
    steps = stopped_and_retried(submit_training(method, practices, "mine"), monkeypatch, "Step 3 ")
    assert "Step 2 " not in steps and "Step 3 " in steps


def test_the_page_trains_one_which_is_exported_imported_and_outlives_its_dataset(practices, method, admin_client):
    options = method.partition(":")[2]
    form = {"snapshot": practices.snapshots.get().pk, "method": "pretrain", "options": options, "seed": 0}
    admin_client.post("/models/train/", form)
    work_off()
    encoder = PracticeModel.objects.get(name="encoder-1")
    page = admin_client.get(encoder.get_absolute_url()).text
    assert "Loss after" in page and "encoder=encoder-1" in page and "Use in the reader" not in page
    admin_client.post(f"{encoder.get_absolute_url()}promote/")
    assert in_the_reader("encoder") is None
    admin_client.post("/models/import/", {"file": SimpleUploadedFile("a.safetensors", file_of(encoder)), "name": "b"})
    work_off()
    DATASET.delete(practices)
    assert Encoder("b").signature == Encoder("encoder-1").signature


def test_the_api_trains_one_and_a_model_over_it_is_reported_with_it(practices, method, admin_client):
    body = {"method": method, "dataset": "practices", "name": "mine"}
    assert admin_client.post("/api/v1/models/", body, content_type="application/json").status_code == 202
    work_off()
    (row,) = admin_client.get("/api/v1/practice-models/", {"kind": "encoder"}).json()["results"]
    assert finished(submit_training("privbert-class:encoder=mine:epochs=1", practices, "sorter")).error == ""
    assert row["sha256"][:12] in system_signature(parse_system("sorter", {"sorter": "classifier"}))


def test_names_that_would_mislead_are_refused_at_once(practices, method):
    pretrained(method, practices)
    jobs = Job.objects.count()
    with pytest.raises(BadInput, match="encoder=mine"):
        parse_system("mine", {"mine": "encoder"})
    with pytest.raises(BadInput, match="is taken"):
        submit_training(method, practices, "mine")
    with pytest.raises(BadInput, match="already names an encoder"):
        submit_training("pretrain:encoder=roberta-base", practices, "roberta-base")
    assert Job.objects.count() == jobs


def test_commands_that_need_no_site_find_its_encoder(home, method, tmp_path):
    (policy := tmp_path / "policy.txt").write_text(POLICY)
    privsum(home, "import", DEMO, "--name", "terms")
    trained = privsum(home, "train", method, "--dataset", "terms", "--name", "mine")
    assert "encoder=mine" in trained.stdout, trained.stderr
    system = "privbert-summ:encoder=mine:by_category=false"
    assert privsum(home, "summarize", policy, "--system", system, "--sentences", 1).returncode == 0
    files = ("--candidates", policy, "--references", policy)
    scored = privsum(home, "score", *files, "--metrics", "bertscore:encoder=mine", "--format", "json")
    assert json.loads(scored.stdout)["items"][0]["bertscore"]["f"] == pytest.approx(1)
