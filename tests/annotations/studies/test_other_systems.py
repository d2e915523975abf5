"""Someone else's system, or one that works by category, takes part as a built-in one does."""

import json
import re
import sys
from dataclasses import replace

import pytest

from annotations.corpus.models import Service
from annotations.datasets.queries import dataset_named
from annotations.experiments.actions import launch
from annotations.inference.actions import record_practice_model, store_model_file
from annotations.inference.external_actions import save_chat, submit_outputs
from annotations.inference.queries import stored_systems
from annotations.studies import actions, building
from annotations.studies.models import Study
from annotations.studies.readiness import Draft
from summarizers.evaluation.plan import Plan
from summarizers.systems import registry
from summarizers.systems.budget import Budget
from summarizers.systems.categories.classifier import train_classifier
from summarizers.systems.external.endpoint import Endpoint
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Provenance
from summarizers.systems.system import parse_system, parse_systems
from summarizers.types import Example, Scheme, Segment
from tests import chat_server
from tests.annotations.studies.support import Visitor, add_condition, by_job, make_study, stimuli
from tests.support import CALM, CLOSES, POLICY, TRACKS, contract_of, finished, work_off, write_corpus

SELLS = "We sell your address to brokers."
TEXTS = {"acme": POLICY, "bolt": f"{SELLS} {CALM}\n"}


@pytest.fixture
def draft(import_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVSUM_CACHE", str(tmp_path / "cache"))
    documents = {f"{key}/terms.txt": text for key, text in TEXTS.items()}
    import_folder(
        write_corpus(tmp_path / "terms", documents, [("acme", CLOSES, "bad", ""), ("bolt", SELLS, "bad", "")])
    )
    study = make_study(policies=0, opened=False, layout="beside", shows_policy=False)
    study.conditions.all().delete()
    building.add_policies(study, Service.objects.order_by("key"))
    return study


@pytest.fixture
def upload(tmp_path):
    def run(name, texts, trained_on=None):
        path = tmp_path / f"{name}.jsonl"
        path.write_text("\n".join(json.dumps({"service": key, "text": text}) for key, text in texts.items()))
        job = submit_outputs({"name": path.name, "path": str(path)}, name, dataset_named("terms"), trained_on)
        assert finished(job).error == ""

    return run


def shown(study, system):
    return [one.problem or one.lines for one in stimuli(study, condition__system=system)]


def test_uploaded_outputs_look_like_any_others_and_the_report_says_what_was_not_checked(draft, upload, admin_client):
    upload("theirs", {"acme": "- **They** can close you down.\n- They watch your mail.", "bolt": "1. They sell data."})
    upload("extracts", {"acme": TRACKS, "bolt": SELLS}, trained_on=[])
    by_job(admin_client, draft, "theirs")
    by_job(admin_client, draft, "extracts", "highlights")
    by_job(admin_client, draft, "lead")
    assert shown(draft, "theirs") == [["They can close you down.", "They watch your mail."], ["They sell data."]]
    assert Draft(draft).unchecked == ["Leakage unchecked: theirs does not say which services it was trained on."]

    actions.open_study(draft)
    visitor = Visitor(draft).join().answer()
    assert visitor.page.xpath("//mark/text()") in ([TRACKS], [SELLS])
    assert len(visitor.page.xpath("//div[@class='shown']/ul")) == 2
    assert not re.search("theirs|extracts", visitor.response.text)
    sheet = admin_client.get(f"/studies/{draft.pk}/files/datasheet.md").text
    assert "Leakage unchecked: theirs" in sheet and re.search(r"Uploaded outputs \| uploaded\\\|file:\w{12}", sheet)


def test_an_output_that_is_missing_leaked_or_replaced_keeps_the_study_shut(draft, upload, admin_client):
    upload("leaky", {"acme": "One.", "bolt": "Two."}, trained_on=["acme"])
    upload("half", {"acme": "One."})
    by_job(admin_client, draft, "leaky")
    by_job(admin_client, draft, "half")
    assert shown(draft, "leaky") == ["leaky was trained on this service, or on nearly the same text.", ["Two."]]
    assert shown(draft, "half") == [["One."], "The uploaded outputs have none for this text of the policy."]
    upload("half", {"acme": "Another.", "bolt": "Two."})
    admin_client.post(f"/studies/{draft.pk}/design/")
    work_off()
    assert "half changed after some of its summaries were made. Remove it, and add it again." in Draft(draft).problems


def test_an_experiments_outside_system_stays_unchecked_in_the_study(draft, upload, admin_client):
    upload("theirs", {"acme": "They can close you down.", "bolt": "They sell data."})
    plan = Plan(tuple(parse_systems("theirs,lead", stored_systems())), (Budget(3, "words"),), folds=2)
    experiment = launch(dataset_named("terms"), plan)
    work_off()
    for system in ("theirs", "lead"):
        add_condition(admin_client, draft, "tested", output=f"{experiment.pk}/{system}/3 words")
    assert shown(draft, "theirs") == [["They can close you down."], ["They sell data."]]
    assert list(draft.conditions.values_list("leakage_unchecked", flat=True)) == [True, False]
    assert all("file:" in one.signature for one in stimuli(draft, condition__system="theirs"))


def test_a_chat_model_that_fails_is_asked_once_and_can_be_tried_again(draft, admin_client, monkeypatch):
    def reply(text, ending="stop"):
        return json.dumps({"model": "m", "choices": [{"message": {"content": text}, "finish_reason": ending}]})

    replies = ["<html>", reply("<think>Hm.</think>* They track you."), reply("They sell", "length")]
    monkeypatch.setattr(Endpoint, "_attempt", lambda endpoint, _: endpoint._reply_in(replies.pop(0)))
    save_chat("helper", {"url": "http://127.0.0.1:1/v1", "model": "m"})
    by_job(admin_client, draft, "helper")
    assert Study.objects.get().stimuli_job.queue == "cpu" and len(replies) == 2
    assert admin_client.get(f"/studies/{draft.pk}/design/").text.count("did not answer as a chat endpoint does") == 1
    admin_client.post(f"/studies/{draft.pk}/design/")
    work_off()
    assert shown(draft, "helper") == [["They track you."], "The endpoint cut short or filtered its reply."]


def test_a_reply_that_was_cut_in_an_experiment_is_shown_to_no_participant(draft, admin_client, chat):
    chat.script = [chat_server.reply("They never sell your data", "length")]
    plan = Plan(tuple(parse_systems("chat:model=mini")), (Budget(3, "sentences"),), folds=2)
    experiment = launch(dataset_named("terms"), plan)
    work_off()
    add_condition(admin_client, draft, "tested", output=f"{experiment.pk}/chat:model=mini/3 sentences")
    assert shown(draft, "chat:model=mini").count("The endpoint cut short or filtered its reply.") == 1


def test_a_registered_system_declares_what_it_has_seen(draft, admin_client, tmp_path, monkeypatch, request):
    (info := tmp_path / "last-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: last\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[privsum.systems]\nlast = study_plugin:Last\n")
    (tmp_path / "study_plugin.py").write_text(
        "class Last:\n    trained_on = ['Bolt']\n"
        "    def summarize(self, sentences, amount, unit):\n        return reversed(range(len(sentences)))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: (registry.summarizers.cache_clear(), sys.modules.pop("study_plugin", None)))
    registry.summarizers.cache_clear()
    by_job(admin_client, draft, "last", amount=1)
    assert shown(draft, "last") == [[TRACKS], "last was trained on this service, or on nearly the same text."]
    assert Draft(draft).unchecked == []


def store_classifier(*also_seen):
    """It tells sentences about tracking from all others."""
    texts = {"Tracking": "Emails contain web beacons and tracking pixels.", "Other": "We may terminate your account."}
    contract, ends = contract_of("\n\n".join(texts.values())), []
    for name, text in texts.items():
        start = contract.documents[0].text.index(text)
        ends.append(Segment(0, start, start + len(text), (name,)))
    example = Example("", contract, segments=tuple(ends))
    examples = [replace(example, service=name) for name in (*"cdefghij", *also_seen)]
    scheme = Scheme("toy", "Toy", tuple(texts))
    made = train_classifier(parse_system("svm-tfidf"), Training(examples, 0), scheme, Provenance("toy", ""))
    record_practice_model("sorter", "trained", store_model_file(made.to_bytes(examples)), made.card, None)


def test_a_system_that_works_by_category_needs_a_classifier_that_has_not_seen_the_policy(draft, admin_client):
    system = "lead:by_category=true"
    assert "has no category classifier" in by_job(admin_client, draft, system).text
    store_classifier("bolt")
    by_job(admin_client, draft, system, amount=3)
    by_job(admin_client, draft, "lead", amount=3)
    acme, bolt = shown(draft, system)
    assert TRACKS in acme and TRACKS not in shown(draft, "lead")[0]
    assert bolt.startswith("The classifier sorter was trained on this service")


def test_a_system_with_an_encoder_names_its_precision(draft, admin_client, tiny_encoder, monkeypatch):
    monkeypatch.setenv("PRIVSUM_PRECISION", "float32")
    store_classifier()
    for system in ("lead", f"bert-kmeans:encoder={tiny_encoder}"):
        by_job(admin_client, draft, system, amount=3)
    assert [one.signature.endswith("|encoder precision:float32") for one in stimuli(draft)] == [False] * 2 + [True] * 2


@pytest.mark.slow
def test_neural_systems_write_for_a_study_on_their_own_queue(draft, admin_client, tiny_encoder, tmp_path):
    from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

    tokenizer, sizes = AutoTokenizer.from_pretrained(tiny_encoder), {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    config = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    for part in (tokenizer, BartForConditionalGeneration(BartConfig(vocab_size=len(tokenizer), d_model=8, **config))):
        part.save_pretrained(tmp_path / "bart")
    store_classifier()
    for system in (f"privbert-summ:encoder={tiny_encoder}", f"bert-kmeans:encoder={tiny_encoder}"):
        by_job(admin_client, draft, system, amount=3)
        assert TRACKS in shown(draft, system)[0] and Study.objects.get().stimuli_job.queue == "gpu"
    by_job(admin_client, draft, f"seq2seq:model={tmp_path / 'bart'}", amount=1)
    ready = Draft(draft)
    assert ready.problems == [] and len(ready.unchecked) == 1 and "weights:" in stimuli(draft)[-1].signature
