"""An import that other workers share stores and reports what it would alone, whatever becomes of them."""

import shutil
import subprocess
import time
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from annotations.corpus import batches
from annotations.corpus.models import Batch, PolicyVersion, Service
from annotations.datasets import policy_groups, service_groups
from annotations.datasets.models import Dataset, SetAside
from annotations.datasets.tasks import ImportFiles
from annotations.jobs import parcels
from annotations.jobs.actions import cancel, retry
from annotations.jobs.leases import Lease
from annotations.jobs.models import Job, Worker
from annotations.jobs.queries import standing
from annotations.jobs.shares import Share
from annotations.operations.backups.archive import stored_files
from benchmarks.running_site import COMMAND, environment
from tests.annotations.test_import import row_counts
from tests.histories import KEEPS, RESTYLED, SELLS, WALL, write_files
from tests.support import CALM, CLOSES, POLICY, finished, privsum, write_corpus
from workers.runner import run_job

NAMES = [f"shop-{number:02}" for number in range(14)]
HISTORY = {
    f"{name}/{title}/2021-0{month}-01.md": text
    for name in NAMES[:6]
    for title, texts in {"Privacy": [KEEPS, RESTYLED, WALL, SELLS], "Terms": [WALL, WALL], "Use": [CALM]}.items()
    for month, text in enumerate(texts, start=1)
}


def is_share(pk):
    return Job.objects.of(Share).filter(pk=pk).exists()


class Others:
    """These stand for two more workers, to whom each share `happens` as soon as it is announced."""

    def __init__(self):
        self.happens, self.ends = run_job, []

    def announce(self, pk, queue):
        if is_share(pk):
            self.happens(pk)
            self.ends.append(Job.objects.get(pk=pk).status)

    def alone(self, do):
        Worker.objects.update(queues=["gpu"])
        done = do()
        Worker.objects.update(queues=["cpu"])
        return done


@pytest.fixture
def others(transactional_db, monkeypatch):
    before, others = set(stored_files()), Others()
    for name in "abc":
        Worker.objects.create(name=name, queues=["cpu"], seen=timezone.now() + timedelta(hours=1))
    monkeypatch.setattr("annotations.jobs.actions.announce", others.announce)
    monkeypatch.setattr(service_groups, "GROUP_BYTES", 1)
    monkeypatch.setattr(policy_groups, "GROUP_ENTRIES", 1)
    yield others
    assert not Job.objects.of(Share).exists()
    assert {name for name in stored_files() if name.startswith("uploads")} <= before


def shops(folder, text=POLICY, names=NAMES, classification="bad"):
    shutil.rmtree(folder, ignore_errors=True)
    documents = {f"{name}/terms.txt": f"This is {name}. {text}" for name in names}
    return write_corpus(folder, documents, [(name, CLOSES, classification, "Closes") for name in reversed(names)])


def state_of(job):
    dataset = Dataset.objects.get(collection__name=job.task.name)
    versions = PolicyVersion.objects.filter(policy__service__collection=dataset.collection).order_by("source", "pk")
    return (
        job.result["notes"][1:],
        [one.report for one in dataset.imports.all()],
        dataset.current_snapshot.hash,
        [(one.source, one.segmentation().document(), one == one.policy.current) for one in versions],
        list(versions.values_list("recording__layout_only", flat=True)),
        list(SetAside.objects.filter(dataset=dataset).values_list("source", "reason")),
    )


def both_ways(others, import_folder, folder, **options):
    alone = others.alone(lambda: import_folder(folder, "alone", **options))
    shared = import_folder(folder, "shared", **options)
    assert (alone.error, shared.error) == ("", "")
    assert state_of(shared) == state_of(alone)
    return shared.result["notes"]


def test_a_shared_corpus_and_its_correction_equal_undivided_ones(others, import_folder, tmp_path):
    assert "Points: 14 (14 new, 0 changed)." in both_ways(others, import_folder, shops(tmp_path / "a"))
    assert others.ends == ["succeeded"] * 13
    folder = shops(tmp_path / "a", f"{POLICY} {CALM}", NAMES[2:], "blocker")
    (folder / "services.csv").write_text("service,name\nshop-05,Fifth\n")
    assert "Documents: 12 (0 new, 12 changed)." in both_ways(others, import_folder, folder, dry_run=True)
    assert "Points: 12 (0 new, 12 changed)." in both_ways(others, import_folder, folder)
    names = Service.objects.standing().filter(collection__name="shared").order_by("key").values_list("name", flat=True)
    assert (len(names), names[3]) == (12, "Fifth")


def test_a_shared_history_and_its_sequel_equal_undivided_ones(others, import_folder, tmp_path):
    folder = write_files(tmp_path / "a", HISTORY)
    assert both_ways(others, import_folder, folder)[1:5] == [
        "Services: 6 (6 new).",
        "Documents: 12 (12 new, 0 changed).",
        "Versions: 24 (24 new, of which 6 changed only in layout).",
        "Set aside: 18 (18 new): bot wall 18.",
    ]
    assert others.ends == ["succeeded"] * 16
    later = {f"{name}/Terms/2021-09-01.md": CALM for name in NAMES[:8]} | {"shop-03/Use/2021-01-01.md": None}
    assert both_ways(others, import_folder, write_files(folder, later))[1:4] == [
        "Services: 8 (2 new).",
        "Documents: 19 (8 new, 0 changed).",
        "Versions: 31 (8 new).",
    ]


def die_while_writing(pk):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Lease, "succeed", lambda *_, **__: 1 / 0)
        patch.setattr(Lease, "fail", lambda *_: 1 / 0)
        run_job(pk)
    Job.objects.filter(pk=pk).update(lease_expires=timezone.now())


def lack_the_parcel(pk):
    default_storage.delete(Job.objects.get(pk=pk).task.parcel["upload"])
    run_job(pk)


MISHAPS = {
    "queued": lambda pk: None,
    "running": die_while_writing,
    "failed": lack_the_parcel,
    "cancelled": lambda pk: cancel(Job.objects.get(pk=pk)),
}


@pytest.mark.parametrize("end", MISHAPS)
@pytest.mark.parametrize("is_history", [False, True])
def test_an_import_does_itself_what_another_worker_drops(others, import_folder, tmp_path, end, is_history):
    others.happens = MISHAPS[end]
    few = dict(list(HISTORY.items())[:14])
    both_ways(others, import_folder, write_files(tmp_path, few) if is_history else shops(tmp_path, names=NAMES[:3]))
    assert set(others.ends) == {end}
    assert end != "failed" or len(others.ends) == 1


@pytest.mark.parametrize("happens", [run_job, MISHAPS["queued"]])
def test_the_first_bad_document_stops_it_all(others, import_folder, tmp_path, happens):
    others.happens = happens
    folder = write_files(shops(tmp_path / "a"), {f"documents/{NAMES[at]}/a.pdf": "junk" for at in (2, 6)})
    assert import_folder(folder).error.startswith("documents/shop-02/a.pdf is damaged")
    assert set(row_counts().values()) == {0}


def test_a_cancelled_import_leaves_nothing_and_can_be_retried(others, import_folder, tmp_path):
    def cancel_at_the_third(pk):
        job = Job.objects.of(ImportFiles).get()
        if len(others.ends) == 2:
            assert Service.objects.count() == 2 and not Service.objects.published().exists()
            assert standing(job) == (job.progress, job.step)
            cancel(job)
        run_job(pk)

    others.happens = cancel_at_the_third
    job = import_folder(shops(tmp_path / "a", names=NAMES[:5]))
    assert (job.status, set(row_counts().values())) == ("cancelled", {0})
    retry(job)
    assert "Services: 5 (5 new)." in finished(job).result["notes"]


@pytest.mark.parametrize("is_swept", [False, True])
def test_a_share_writes_nothing_once_its_import_has_died(others, import_folder, tmp_path, monkeypatch, is_swept):
    received, stored = parcels.received, []

    def die_meanwhile(source):
        stored.append(PolicyVersion.objects.count())
        Job.objects.of(ImportFiles).update(status="failed", lease=None)
        return received(source)

    def sweep_first(pk):
        Job.objects.of(ImportFiles).update(status="failed", lease=None)
        batches.discard_abandoned()
        stored.append(PolicyVersion.objects.count())
        assert not Job.objects.filter(pk=pk).exists()

    if is_swept:
        monkeypatch.setattr("annotations.jobs.actions.announce", lambda pk, _: is_share(pk) and sweep_first(pk))
    monkeypatch.setattr(parcels, "received", die_meanwhile)
    folder = write_files(tmp_path, {f"{name}/2021-01-01.md": CALM for name in NAMES[:4]})
    import_folder(folder)
    assert stored == [1] == [PolicyVersion.objects.count()] and not Batch.objects.filter(published=False).exists()
    assert "Versions: 4 (3 new)." in others.alone(lambda: import_folder(folder)).result["notes"]


@pytest.mark.slow
def test_a_command_shares_its_import_with_a_real_worker(home, tmp_path):
    text = f"{POLICY}\n\n" * (service_groups.GROUP_BYTES // len(POLICY))
    write_files(tmp_path / "many", {f"{name}/terms.txt": text for name in NAMES[:4]})
    alone, log = privsum(home, "import", tmp_path / "many", "--name", "alone"), tmp_path / "log"
    count = ("manage", "shell", "-v", "0", "-c", "from annotations.jobs.models import *; print(Worker.objects.count())")
    variables = environment(home, PRIVSUM_LOGS="json")
    with log.open("w") as file, subprocess.Popen([*COMMAND, "worker"], env=variables, stdout=file, stderr=file) as one:
        try:
            while privsum(home, *count).stdout.strip() == "0" and one.poll() is None:
                time.sleep(0.5)
            shared = privsum(home, "import", tmp_path / "many", "--name", "shared")
        finally:
            one.terminate()
    assert "Services: 4 (4 new)." in shared.stdout and shared.stdout == alone.stdout.replace("alone", "shared")
    assert any("import-services" in line and "succeeded" in line for line in log.read_text().splitlines())
