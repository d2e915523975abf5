"""Importing a history, and what the site then shows of it."""

import sys
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.corpus.models import Policy, PolicyVersion, Service
from annotations.datasets import history_import, policy_import
from annotations.datasets.actions import submit_import, submit_snapshot
from annotations.datasets.models import Dataset, SetAside
from annotations.jobs.leases import Lease
from annotations.jobs.models import Job
from annotations.operations.deleting.texts import DATASET
from summarizers.documents.readers import read_document
from tests.annotations.rest.support import Script
from tests.histories import KEEPS, RESTYLED, SELLS, WALL, commit, git, write_files
from tests.support import CALM, DEMO, finished, privsum, work_off
from workers.runner import run_job
from workers.sandbox import sandbox

ACME, BRILL = "Acme/Privacy Policy.md", "Brill.io/Terms of Service.md"
LONG = "\n\n".join([CALM] * 10)


@pytest.fixture
def repository(tmp_path):
    folder, about = tmp_path / "versions", "By Open Terms Archive contributors, under ODC-BY 1.0."
    commit(folder, "2021-01-01", {ACME: KEEPS, BRILL: LONG, "README.md": about})
    commit(folder, "2021-02-01", {ACME: RESTYLED, BRILL: "We have moved our terms."})
    commit(folder, "2021-03-01", {ACME: WALL})
    return commit(folder, "2021-04-01", {ACME: SELLS}, "Apply technical or declaration upgrade on Acme")


@pytest.fixture
def reads(monkeypatch):
    """The files that imports have read."""
    read, seen = sandbox.read_version, []
    monkeypatch.setattr(sandbox, "read_version", lambda data, *more: seen.append(data.decode()) or read(data, *more))
    return seen


def history(service="acme"):
    policy = Policy.objects.get(service__key=service)
    versions = list(policy.versions.newest_first())
    assert policy.current == versions[0]
    return [(f"{one.created:%m-%d}", one.text, one.recording.layout_only) for one in reversed(versions)]


def text_of(markdown):
    return read_document(markdown.encode(), "a.md").text


def set_aside():
    return [(one.service, f"{one.date:%m-%d}", one.reason) for one in SetAside.objects.all()]


WHOLE = [("01-01", text_of(KEEPS), False), ("02-01", text_of(RESTYLED), True), ("04-01", text_of(SELLS), False)]
ASIDE = [("Acme", "03-01", "bot-wall"), ("Brill.io", "02-01", "stub")]


def test_versions_keep_their_dates_and_failed_pages_are_set_aside(import_folder, repository):
    job = import_folder(repository)
    assert (history(), history("brill-io"), set_aside()) == (WHOLE, [("01-01", LONG, False)], ASIDE)
    assert Policy.objects.get(service__key="acme").current.created.isoformat() == "2021-04-01T10:00:00+00:00"
    assert job.result["notes"][1:5] == [
        "Services: 2 (2 new).",
        "Documents: 2 (2 new, 0 changed).",
        "Versions: 4 (4 new, of which 1 changed only in layout).",
        "Set aside: 2 (2 new): bot wall 1, hardly any text 1.",
    ]
    dataset = Dataset.objects.get()
    assert dataset.current_snapshot.totals.sizes["documents"] == 2 and "ODC-By" in dataset.credit


def test_a_second_import_reads_and_adds_only_what_is_new(import_folder, repository, reads):
    import_folder(repository)
    state = Dataset.objects.get().state
    assert "Nothing was new." in import_folder(repository).result["notes"]
    assert Dataset.objects.get().state == state
    reads.clear()
    job = import_folder(commit(repository, "2021-05-01", {ACME: KEEPS, BRILL: None}))
    assert reads == [WALL, KEEPS, "We have moved our terms."]
    assert history() == [*WHOLE, ("05-01", text_of(KEEPS), False)]
    assert set_aside() == [*ASIDE, ("Brill.io", "05-01", "removed")]
    assert {thing: counts["added"] for thing, counts in job.result["changes"].items()} == {
        "services": 0,
        "documents": 0,
        "versions": 1,
    }


def test_a_version_that_arrives_late_takes_its_place_by_date(import_folder, repository, admin_client):
    import_folder(repository)
    import_folder(commit(repository, "2021-01-15", {ACME: f"{SELLS}\n"}))
    assert history() == [WHOLE[0], ("01-15", text_of(SELLS), False), ("02-01", text_of(RESTYLED), False), WHOLE[2]]
    for new, old in {"01-15": "01-01", "02-01": "01-15", "04-01": "02-01"}.items():
        version = PolicyVersion.objects.get(created__date=f"2021-{new}")
        assert f"{admin_client.get(f'/projects/changes/{version.pk}/').context['old'].created:%m-%d}" == old


def test_commits_of_one_moment_keep_their_order_and_none_is_taken_for_another(import_folder, tmp_path):
    for text in (KEEPS, SELLS, KEEPS):
        assert import_folder(commit(tmp_path / "versions", "2021-01-01", {ACME: text})).error == ""
    assert [text for _, text, _ in history()] == list(map(text_of, (KEEPS, SELLS, KEEPS)))


def test_a_file_saved_again_is_no_new_version_and_one_that_is_gone_stays(import_folder, tmp_path):
    folder = write_files(tmp_path / "dated", {"Acme/2021-01-01.md": KEEPS, "Acme/2021-04-01.md": SELLS})
    import_folder(folder)
    write_files(folder, {"Acme/2021-01-01.md": "\ufeff" + KEEPS.replace("\n", "\r\n"), "Acme/2021-04-01.md": None})
    notes = import_folder(folder).result["notes"]
    assert history() == [WHOLE[0], WHOLE[2]]
    assert notes[3:5] == ["Versions: 1 (0 new).", "Versions that this source had before and now lacks, which stay: 1."]


@pytest.mark.parametrize("stores", [0, 1, 2, 4])
def test_a_killed_import_goes_on_where_it_stopped(import_folder, repository, monkeypatch, reads, admin_client, stores):
    store, calls = policy_import.store_recorded, iter(range(10))

    def store_or_die(*arguments):
        store(*arguments)
        if next(calls) == stores:
            raise SystemExit

    job = submit_import({"name": repository.name, "path": str(repository)}, "terms")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(policy_import, "VERSIONS_AT_ONCE", 1)
        patch.setattr(policy_import, "store_recorded", store_or_die)
        patch.setattr(history_import.batches, "discard", lambda batch: None)  # A killed process tidies nothing.
        patch.setattr(Lease, "succeed", lambda *_, **__: sys.exit())
        run_job(job.pk)
    Job.objects.filter(pk=job.pk).update(status="failed", lease=None)
    assert PolicyVersion.objects.count() == stores
    if stores:
        dataset = Dataset.objects.get()
        assert history() == WHOLE[:stores]
        assert "Only part of versions" in admin_client.get(dataset.get_absolute_url()).text
        assert "only part of versions" in finished(submit_snapshot(dataset)).error
    reads.clear()
    assert import_folder(repository).error == ""
    assert (history(), set_aside(), len(reads)) == (WHOLE, ASIDE, 6 - stores)
    assert Dataset.objects.get().current_snapshot.totals.sizes["documents"] == 2


def test_keeping_all_brings_back_what_was_set_aside(import_folder, repository):
    import_folder(repository)
    import_folder(repository, keep_all=True)
    import_folder(repository)
    assert (history(), set_aside()) == ([*WHOLE[:2], ("03-01", WALL, False), WHOLE[2]], [])


def test_a_version_from_the_future_or_with_no_text_does_not_become_current(import_folder, repository):
    commit(repository, "2021-06-01", {ACME: ""})
    import_folder(commit(repository, "2099-07-01", {ACME: KEEPS}))
    assert history() == WHOLE and set_aside()[1:3] == [("Acme", "06-01", "unreadable"), ("Acme", "07-01", "future")]


def test_a_dry_run_or_a_history_of_failures_stores_nothing(import_folder, repository, tmp_path):
    assert import_folder(repository, dry_run=True).result["changes"]["versions"]["added"] == 4
    assert "no version that can be used" in import_folder(write_files(tmp_path / "a", {"A/2021-01-01.md": WALL})).error
    assert not (Dataset.objects.exists() or Service.objects.exists())


def test_a_history_and_labelled_files_never_share_a_dataset(import_folder, repository, tmp_path):
    import_folder(repository, "past")
    import_folder(write_files(tmp_path / "plain", {ACME: KEEPS}), "present")
    states = [one.state for one in Dataset.objects.order_by("pk")]
    assert "is not a history" in import_folder(repository, "present", layout="history").error
    assert "is a history" in import_folder(DEMO, "past", layout="tosdr").error
    assert "does not say its date" in import_folder(DEMO, "past").error
    assert [one.state for one in Dataset.objects.order_by("pk")] == states


def test_an_uploaded_table_is_previewed_before_it_adds_to_a_bundle(transactional_db, admin_client, repository):
    def upload(name, data):
        admin_client.post("/datasets/import/", {"archive": SimpleUploadedFile(name, data), "name": "terms"})
        work_off()
        return Job.objects.filter(kind="import").latest("pk")

    git(repository, "bundle", "create", "../a.bundle", "main")
    assert upload("a.bundle", (repository.parent / "a.bundle").read_bytes()).error == ""
    preview = upload("b.csv", b"service,document,date,text\nAcme,Privacy Policy,2021-09-09,We collect nothing.\n")
    assert "Versions: 1 (1 new)." in admin_client.get(preview.result["url"]).text and history() == WHOLE
    admin_client.post(preview.result["url"], {"source": "b.csv"})
    work_off()
    assert history() == [*WHOLE, ("09-09", "We collect nothing.", False)]


def test_the_pages_and_the_api_show_marks_and_what_was_set_aside(import_folder, repository, admin_client, monkeypatch):
    import_folder(repository)
    dataset, policy, api = Dataset.objects.get(), Policy.objects.get(service__key="acme"), Script("ada", admin=True)
    monkeypatch.setattr("annotations.corpus.views.VERSIONS", 2)
    first, second = (
        admin_client.get(policy.service.get_absolute_url(), {"policy": policy.pk, "page": n}) for n in "12"
    )
    assert [first.text.count(mark) for mark in ("Layout only", "Extracted anew", ">Changes<", "Jan 2021")] == [
        1,
        1,
        2,
        0,
    ]
    assert "1 Jan 2021" in second.text and ">Changes<" not in second.text
    assert "changed how it extracts" in admin_client.get(f"/projects/changes/{policy.current_id}/").text
    oldest, restyled = PolicyVersion.objects.filter(policy=policy).order_by("created")[:2]
    assert "changed how it extracts" not in admin_client.get(f"/projects/changes/{restyled.pk}/?since={oldest.pk}").text
    assert "Verify you are human" in admin_client.get(dataset.get_absolute_url()).text
    rows = sorted(api.every("versions/", policy=policy.pk), key=lambda row: row["created"])
    assert [(row["layout_only"], row["technical"]) for row in rows] == [(False, False), (True, False), (False, True)]
    assert [row["reason"] for row in api.get(f"datasets/{dataset.pk}/")["set_aside"]] == ["bot-wall", "stub"]
    DATASET.delete(dataset)
    assert not (PolicyVersion.objects.exists() or SetAside.objects.exists())


def test_a_version_in_a_pack_is_everywhere_what_it_would_be_alone(import_folder, tmp_path, admin_client):
    texts = [
        f"{KEEPS}\n| Name | Purpose |\n|-|-|\n| 🔒 | We share:<br>{n % 3} ducks |\n\nYou may:\n\n1. go"
        for n in range(6)
    ]
    import_folder(write_files(tmp_path / "a", {f"Acme/2021-01-0{n + 1}.md": text for n, text in enumerate(texts)}))
    versions, api = PolicyVersion.objects.order_by("created"), Script("ada")
    assert [bool(text) for text in versions.values_list("text", flat=True)] == [False] * 5 + [True]
    for version, deferred, text in zip(versions, versions.defer("text"), texts, strict=True):
        alone = replace(read_document(text.encode(), "a.md"), title="")
        assert deferred.blocks == alone.blocks and version.segmentation().document() == alone
        assert (version.words, version.segmentation().sentences) == (len(alone.text.split()), len(alone.boundaries))
        assert deferred.text == admin_client.get(reverse("corpus:text", args=[version.pk])).text == alone.text
        assert api.get(f"versions/{version.pk}/")["text"] == alone.text
        assert [(one["start"], one["end"]) for one in api.every(f"versions/{version.pk}/sentences/")] == [
            sentence[:2] for sentence in alone.boundaries
        ]
        refreshed = versions.defer("text").get(pk=version.pk)
        refreshed.refresh_from_db(fields=["text"])
        assert refreshed.segmentation().document() == alone
    changed = api.every(f"versions/{versions[1].pk}/changes/", since=versions[0].pk)
    assert [(one["old"]["text"], one["new"]["text"]) for one in changed] == [("0 ducks", "1 ducks")]
    admin_client.get(versions[0].get_absolute_url())
    work_off()
    assert "We keep receipts" in admin_client.get(versions[0].get_absolute_url()).text
    assert "Acme" in admin_client.get("/policies/", {"q": "2 ducks"}).text


def test_queries_can_read_every_text_that_is_or_was_current(import_folder, repository):
    import_folder(repository)
    first = Policy.objects.get(service__key="acme").current_id
    commit(repository, "2021-05-01", {ACME: KEEPS})
    import_folder(commit(repository, "2021-06-01", {ACME: RESTYLED}))
    stored = dict(PolicyVersion.objects.values_list("pk", "text"))
    assert stored[first] == text_of(SELLS)
    assert stored[Policy.objects.get(service__key="acme").current_id] == text_of(RESTYLED)


@pytest.mark.slow
def test_a_history_comes_back_whole_from_a_backup(home, repository, tmp_path):
    assert privsum(home, "import", repository).returncode == privsum(home, "backup", tmp_path / "b.zip").returncode == 0
    assert privsum(tmp_path / "new", "restore", tmp_path / "b.zip").returncode == 0
    show = "from annotations.corpus.models import *; print([one.text for one in PolicyVersion.objects.order_by('pk')])"
    shown = privsum(tmp_path / "new", "manage", "shell", "-v", "0", "-c", show).stdout
    assert shown.strip() == str([*(text for _, text, _ in WHOLE), LONG])
