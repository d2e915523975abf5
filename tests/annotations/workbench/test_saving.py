import pytest

from annotations.labels.models import Label
from annotations.workbench import verdicts
from annotations.workbench.models import Step
from tests.annotations.workbench.campaign import DUCKS, GATE, TEA, Person, item_of, start, store, words_of
from tests.support import CLOSES, TRACKS


def marked(label):
    return label.version.text[label.start : label.end]


def test_a_label_keeps_its_author_note_suggestion_and_the_label_that_it_replaces(ann):
    card = next(card for card in ann.next() if words_of(card) == TRACKS)
    ann.label(card, "bad", case="hidden-trackers")
    ann.label(card, "blocker", note="They watch\0 you 🔒")
    first, second = Label.objects.order_by("id")
    assert (marked(first), first.classification, first.case, first.origin) == (
        TRACKS,
        "bad",
        "hidden-trackers",
        "human",
    )
    assert first.suggestion["classes"] == ["bad"] and first.author.username == "ann"
    assert (second.replaces, second.note) == (first, "They watch you 🔒")
    assert [one["answer"]["classes"] for one in ann.client.get(f"{ann.url}history/").json()["cards"]] == [["blocker"]]


def test_saves_that_arrive_twice_are_stored_once(ann):
    first = ann.answer(GATE, "good")
    batch = [first, ann.answer(GATE, "neutral", base=first["token"]), ann.answer(TEA, state="skipped")]
    assert [result["status"] for result in ann.send(*batch) + ann.send(*batch)] == ["saved"] * 6
    assert (Label.objects.count(), Step.objects.count()) == (2, 3)
    assert (item_of(ann.project, GATE).wanted, item_of(ann.project, TEA).wanted) == (1, 2)


def test_a_stale_tab_is_told_and_overwrites_nothing(ann):
    stale = ann.answer(GATE, "bad")
    ann.label(GATE, "good")
    (result,) = ann.send(stale)
    assert (result["status"], result["answer"]["classes"]) == ("stale", ["good"])
    assert [label.classification for label in Label.objects.all()] == ["good"]


def test_undoing_a_label_stops_it_counting_and_keeps_it_on_record(project, ann):
    ann.label(GATE, "bad")
    ann.label(GATE, state="held")
    assert not verdicts.read(project).exists() and Label.objects.count() == 1


def test_a_span_labels_each_sentence_that_it_covers_but_none_that_the_page_had_not_seen(project, ann):
    ann.label(TEA, "good")
    result = ann.label(GATE, "bad", start=4, end=len(f"{GATE} {CLOSES} Tea"), also=[[1, ""], [2, ""], [4, ""]])
    assert marked(Label.objects.get(pk=result["label"])) == f"gate is green. {CLOSES} Tea"
    assert result["kept"]["2"]["classes"] == ["good"]
    assert dict(verdicts.votes_in(project).values_list("item__number", "choice")) == {0: "bad", 1: "bad", 2: "good"}


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"classes": ["awful"]}, "Unknown class 'awful'"),
        ({"classes": ["good", "bad"]}, "Choose one class"),
        ({"case": "no-such"}, "no case 'no-such'"),
        ({"end": 9999}, "within the policy"),
        ({"start": -30, "end": -10}, "its own sentence"),
        ({"edition": 7}, "no version 7"),
        ({"note": "x" * 2001}, "too long"),
        ({"start": "one"}, "damaged"),
        ({"classes": "bad"}, "damaged"),
        ({"state": "withdrawn"}, "damaged"),
        ({"item": 10**9}, "not yours"),
    ],
)
def test_a_bad_save_is_refused_with_its_reason_and_does_not_stop_the_next(ann, fields, problem):
    refused, saved = ann.send(ann.answer(DUCKS, "bad") | fields, ann.answer(TEA, "good"))
    assert refused["status"] == "refused" and problem in refused["problem"]
    assert saved["status"] == "saved" and Label.objects.count() == Step.objects.count() == 1


def test_labels_that_waited_are_not_saved_under_whoever_signs_in_next(ann, bob):
    assert bob.post("save/", member=ann.member.pk, answers=[ann.answer(GATE, "bad")]).status_code == 403
    assert not Label.objects.exists()


def test_an_item_of_another_project_cannot_be_labelled(admin_client, ann):
    store(TEA, "Brill")
    other = Person(start(admin_client), "bob")
    assert ann.send(other.answer(TEA, "bad"))[0]["status"] == "refused"
