import pytest

from annotations.datasets.actions import lock_test_split, submit_import
from annotations.datasets.models import Dataset
from annotations.datasets.snapshots import example_of, frozen_contracts, take_snapshot
from annotations.jobs.models import Job
from summarizers.corpora.folds import LOCKED
from summarizers.documents.segments import text_of
from summarizers.types import Judgement, silent
from tests.annotations.workbench.campaign import ACME, DUCKS, GATE, SELLS, TEA, Person, Tab, start, store, truthful
from tests.annotations.workbench.test_versions import upload
from tests.support import CLOSES, TRACKS, finished, work_off, write_corpus

POINTS = [("acme", CLOSES, "bad", "They close accounts"), ("acme", TEA, "bad", "Tea is late")]


def release(admin_client, project, name):
    admin_client.post(f"/projects/{project.pk}/snapshot/", {"dataset": name})
    return finished(Job.objects.filter(kind="project-release").first())


def snapshot_of(admin_client, project, name):
    assert release(admin_client, project, name).error == ""
    return Dataset.objects.get(collection__name=name).snapshots.first()


@pytest.fixture
def import_acme(db, tmp_path):
    def run(text=ACME, name="terms"):
        write_corpus(tmp_path, {"acme/terms.txt": text}, POINTS)
        return finished(submit_import({"name": "terms", "path": str(tmp_path)}, name))

    return run


def test_resolved_labels_and_notes_become_a_snapshot_that_says_what_was_read(admin_client, project, ann, bob):
    assert "nothing to put in a snapshot" in release(admin_client, project, "ours").error
    ann.label(CLOSES, "bad", note="They can throw you out")
    ann.label(TRACKS, "bad", case="hidden-trackers")
    ann.label(GATE, "good")
    bob.label(GATE, "neutral")
    snapshot = snapshot_of(admin_client, project, "ours")
    (frozen,) = frozen_contracts(snapshot)
    example = example_of(frozen)
    assert example.judgements == {1: Judgement("bad"), 3: Judgement("bad", ("hidden-trackers",))}
    assert example.plain == ("They can throw you out", example.cases["hidden-trackers"].title)
    assert (frozen.read, frozen.chosen_by) == ([[2, 5]], ["the model default"])
    assert "settled only 40% of the sentences, and the model default chose which" in snapshot.totals.bias[0]
    assert snapshot_of(admin_client, project, "ours") == snapshot
    ann.label(TRACKS, "neutral")
    assert example_of(*frozen_contracts(snapshot_of(admin_client, project, "ours"))).plain == example.plain[:1]
    assert example_of(*frozen_contracts(snapshot)) == example


def test_a_snapshot_is_offered_a_dataset_of_its_own_and_never_the_imported_one(admin_client, import_acme):
    import_acme()
    project = start(admin_client, source="terms", name="Terms")
    Person(project, "ann").label(TEA, "neutral")
    tab = Tab(admin_client, project.get_absolute_url(), "dataset")
    assert tab.fields["dataset"] == ["Terms labels"]
    assert "already" in tab.send(dataset="terms").text
    tab.send()
    work_off()
    assert {str(one): one.releases.count() for one in Dataset.objects.all()} == {"terms": 0, "Terms labels": 1}


def test_the_notes_of_annotators_who_agree_all_reach_the_snapshot(admin_client, project, ann, bob):
    ann.label(CLOSES, "bad", note="They can throw you out.")
    bob.label(CLOSES, "bad", note="You get no warning.")
    plain = example_of(*frozen_contracts(snapshot_of(admin_client, project, "ours"))).plain
    assert " ".join(plain) == "They can throw you out. You get no warning."


def test_in_document_order_a_model_chooses_only_if_people_leap_to_its_highlights(admin_client, project):
    in_order = start(admin_client, order="document")
    ann = Person(in_order, "ann")
    ann.label(GATE, "neutral")
    ann.label(CLOSES, "bad")
    assert snapshot_of(admin_client, in_order, "ours").contracts.get().chosen_by == []
    ann.label(TRACKS, "bad")
    assert snapshot_of(admin_client, in_order, "ours").contracts.get().chosen_by == ["the model default"]
    ann.label_all(truthful)
    assert snapshot_of(admin_client, in_order, "ours").contracts.get().chosen_by == []


def test_adjudicated_stands_over_human_over_imported_and_follows_a_new_version(admin_client, import_acme):
    import_acme()
    first, second = start(admin_client, source="terms"), start(admin_client, source="terms")
    Person(first, "rae", "reviewer").rule(DUCKS, "good")
    snapshot_of(admin_client, first, "terms")
    ann = Person(second, "ann")
    for words, name in {TEA: "neutral", DUCKS: "bad", TRACKS: "blocker"}.items():
        ann.label(words, name)
    snapshot = snapshot_of(admin_client, second, "terms")
    example = example_of(*frozen_contracts(snapshot))
    expected = {CLOSES: "bad", TEA: "neutral", TRACKS: "blocker", DUCKS: "good"}

    def classes(example):
        return {example.contract.sentences[at].text: one.classification for at, one in example.judgements.items()}

    assert classes(example) == expected and example.plain == ("They close accounts",)
    import_acme(f"{SELLS} {ACME}")
    assert classes(example_of(*frozen_contracts(take_snapshot(snapshot.dataset, silent)))) == expected
    assert second.items.current().count() == 6


def test_a_multi_label_projects_labels_become_the_snapshots_segments(admin_client, project):
    segments = start(admin_client, scheme="opp-115")
    ann = Person(segments, "ann")
    first, second = ann.next()
    ann.label(first, "Policy Change", "Data Retention")
    ann.label(second)
    snapshot = snapshot_of(admin_client, segments, "practices")
    example = example_of(snapshot.contracts.get(categorised__gt=0))
    assert [(text_of(one, example.contract), one.categories) for one in example.segments] == [
        (f"{GATE} {CLOSES} {TEA}", ("Data Retention", "Policy Change")),
        (f"{TRACKS} {DUCKS}", ()),
    ]
    assert (snapshot.scheme.key, len(snapshot.scheme.categories), snapshot.totals.bias) == ("opp-115", 12, [])
    own = start(admin_client, scheme="own", classes="Ducks\nGeese")
    Person(own, "ann").label(GATE, "Geese")
    assert "another scheme" in release(admin_client, own, "practices").error


def test_two_services_of_one_name_never_share_a_dataset(admin_client, project, ann, import_acme):
    import_acme()
    ann.label(GATE, "good")
    assert "another service called" in release(admin_client, project, "terms").error
    snapshot_of(admin_client, project, "ours")
    assert "another service called" in import_acme(name="ours").error
    assert Dataset.objects.count() == 2


def test_a_test_set_is_drawn_at_random_read_whole_unaided_and_trains_nothing(admin_client, import_acme):
    for number in range(6):
        store(f"{CLOSES} Shop {number} is shut on day {number}.", f"Shop {number}")
    tests = [start(admin_client, is_test_set=True, draw=2, annotators=1, retrain_every=1) for _ in range(8)]
    assert len({tuple(project.texts.values_list("title", flat=True)) for project in tests}) > 1
    project, ann = tests[0], Person(tests[0], "ann")
    cards = ann.next()
    assert [card["number"] for card in cards] == [0, 1, 0, 1] and not any("risk" in card for card in cards)
    ann.label(cards[0], "bad")
    assert "read whole" in release(admin_client, project, "held out").error
    ann.send(*(ann.answer(card, "neutral") for card in cards[1:3]))
    snapshot = snapshot_of(admin_client, project, "held out")
    assert [(one.fold, one.read) for one in snapshot.contracts.all()] == [(LOCKED, [[2, 2]])]
    assert snapshot.totals.bias == [] and not Job.objects.filter(kind="project-rank").exists()
    assert "takes nothing else" in import_acme(name="held out").error
    other = start(admin_client, policies=[project.texts.first().version.policy_id], retrain_every=1)
    Person(other, "bob").label_all(truthful)
    work_off()
    assert Job.objects.filter(kind="project-rank").first().result["notes"] == ["Learnt from 0 resolved labels."]
    snapshot_of(admin_client, other, "training")
    assert "a dataset of its own" in release(admin_client, project, "training").error


def test_reading_a_policy_for_its_categories_does_not_make_its_risk_labels_whole(admin_client, project, ann):
    ann.label(CLOSES, "bad")
    snapshot_of(admin_client, project, "ours")
    segments = start(admin_client, scheme="opp-115")
    Person(segments, "bob").label_all(lambda words: "Policy Change")
    assert "settled only 20%" in snapshot_of(admin_client, segments, "ours").totals.bias[0]


def test_a_wholly_blind_project_is_not_called_biased(admin_client, project):
    blind = start(admin_client, blind_percent=100)
    Person(blind, "ann").label(CLOSES, "bad")
    assert snapshot_of(admin_client, blind, "ours").totals.bias == []


def test_a_carried_ruling_is_still_no_vote(admin_client, project, ann, bob, reviewer):
    ann.label(CLOSES, "bad")
    bob.label(CLOSES, "neutral")
    reviewer.rule(CLOSES, "bad")
    upload(admin_client, project.texts.get().version, text=f"{ACME} {SELLS}")
    spans = snapshot_of(admin_client, project, "ours").contracts.get().spans
    assert [origin for *_, origin, _ in spans] == ["human", "human", "adjudicated"]


def test_a_span_is_no_vote_on_a_sentence_that_its_author_has_labelled_since(admin_client, project, ann):
    closes, tea = (project.items.get(number=number) for number in (1, 2))
    span = ann.answer(CLOSES, "bad", end=len(f"{CLOSES} {TEA}"), also=[[2, ""]])
    ann.send(span)
    ann.bases[tea.pk] = span["token"]
    ann.label(TEA, "neutral")
    spans = snapshot_of(admin_client, project, "ours").contracts.get().spans
    assert [one[1:4] for one in spans] == [[closes.start, closes.end, "bad"], [tea.start, tea.end, "neutral"]]


def test_the_later_project_stands_whichever_was_released_last(admin_client, project, ann):
    later = start(admin_client)
    ann.label(CLOSES, "bad")
    Person(later, "bob").label(CLOSES, "neutral")
    snapshot_of(admin_client, later, "ours")
    assert snapshot_of(admin_client, project, "ours").totals.classes == {"neutral": 1}


def test_a_project_does_not_retrain_on_the_split_locked_in_its_own_dataset(admin_client):
    for number in range(6):
        store(f"Shop {number} is shut on day {number} of month {number}.", f"Shop {number}")
    project = start(admin_client, annotators=1)
    Person(project, "ann").label_all(lambda words: "bad" if "1" in words or "2" in words else "neutral")
    assert len(lock_test_split(snapshot_of(admin_client, project, "ours"), 0.5)) == 3
    admin_client.post(f"{project.get_absolute_url()}retrain/")
    assert finished(Job.objects.filter(kind="project-rank").first()).result["notes"] == [
        "Learnt from 3 resolved labels."
    ]
