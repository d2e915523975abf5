import os
import random

import pytest
from django.core.files.storage import default_storage

from annotations.corpus.models import PolicyVersion
from annotations.datasets.models import Dataset
from annotations.jobs import uploads
from annotations.jobs.models import Job
from annotations.operations.deleting.texts import DATASET
from annotations.watching.actions import watch_address, watch_path
from annotations.watching.models import Watch
from summarizers.errors import BadInput
from tests.annotations.watching.support import check, page, paths
from tests.histories import KEEPS, SELLS, WALL, commit, git
from tests.support import zip_of
from workers.tidying import discard_old_uploads

FILE = "Acme/Privacy Policy.md"
BULK = 50_000


@pytest.fixture
def repository(site, tmp_path):
    site.repository = tmp_path / "versions"
    return commit(site.repository, "2020-01-01", {FILE: KEEPS, "README.md": random.randbytes(BULK).hex()})


def years():
    return [version.created.year for version in PolicyVersion.objects.order_by("created")]


def test_only_a_repositorys_new_commits_are_fetched(site, repository):
    watch = watch_address(f"{site.url}/versions.git", dataset="archive")
    assert check(watch).import_job.error == "" and site.seen[-1].sent > BULK
    assert check(watch).outcome == "unchanged" and "info/refs" in paths(site)[-1]
    first = watch.mirror
    os.utime(default_storage.path(first["upload"]), (0, 0))
    Job.objects.update(finished="2020-01-01T00:00Z")
    discard_old_uploads()
    commit(repository, "2021-01-01", {FILE: SELLS})
    assert check(watch).outcome == "import" and site.seen[-1].sent < BULK / 20
    assert years() == [2020, 2021] and uploads.is_gone(first)
    dataset = Dataset.objects.get()
    assert watch.address in DATASET.preview(dataset).lost[-1]
    DATASET.delete(dataset)
    assert not Watch.objects.exists() and uploads.is_gone(watch.mirror)


def test_a_cut_pack_imports_nothing_and_a_rewritten_history_or_lost_copy_is_fetched_whole(site, repository):
    watch, site.cut = watch_address(f"{site.url}/versions.git", dataset="archive"), 500
    assert "damaged or incomplete" in check(watch).detail and not Dataset.objects.exists()
    site.cut = 0
    check(watch)
    git(repository, "checkout", "--orphan", "anew")
    commit(repository, "2022-01-01", {FILE: SELLS})
    check(watch)
    uploads.discard(watch.mirror)
    commit(repository, "2023-01-01", {FILE: KEEPS})
    assert check(watch).outcome == "import" and years() == [2020, 2022, 2023]


def test_robots_txt_holds_for_git_and_a_page_is_no_repository(site, repository):
    site.pages["/robots.txt"] = (200, {}, b"User-agent: *\nDisallow: /versions.git/git-upload-pack")
    site.pages["/wall/info/refs?service=git-upload-pack"] = page(WALL)
    assert check(watch_address(f"{site.url}/versions.git", dataset="a")).outcome == "disallowed"
    assert "as a git repository" in check(watch_address(f"{site.url}/wall", dataset="a")).detail


def test_a_zip_is_imported_when_it_is_whole_and_has_changed(site):
    files = {"Acme/Privacy/2020-01-01.md": KEEPS, "Bolt/Privacy/2021-01-01.md": SELLS}
    watch, data = watch_address(f"{site.url}/all.zip?download=1", dataset="archive"), zip_of(files)
    answers = [page(WALL), (200, {}, data[:-40]), (200, {}, data), *[(200, {"ETag": '"1"'}, data)] * 2]
    found = [site.pages.update({"/all.zip?download=1": answer}) or check(watch).outcome for answer in answers]
    assert found == ["failed", "failed", "import", "unchanged", "unchanged"]
    assert years() == [2020, 2021] and site.seen[-1].sent == 0


def test_an_import_that_failed_is_made_again_and_less_often(site, repository, tmp_path):
    git(repository, "bundle", "create", tmp_path / "a.bundle", "HEAD")
    data, watch = (tmp_path / "a.bundle").read_bytes(), watch_address(f"{site.url}/a.bundle", dataset="archive")
    site.pages["/a.bundle"] = (200, {"ETag": '"1"'}, data[:-100])
    assert all("damaged" in check(watch).import_job.error for _ in range(3)) and watch.failures == 2
    site.pages["/a.bundle"] = (200, {"ETag": '"1"'}, data)
    assert check(watch).outcome == "import" and years() == [2020]


def test_a_local_repository_is_imported_when_it_changes(repository):
    watch = watch_path(repository, "archive")
    assert [check(watch).outcome for _ in range(2)] == ["import", "unchanged"]
    commit(repository, "2021-01-01", {FILE: SELLS})
    assert check(watch).outcome == "import" and years() == [2020, 2021]


def test_an_archive_cannot_join_a_labelled_dataset(dataset):
    with pytest.raises(BadInput, match="terms is not a history"):
        watch_address("https://a.invalid/versions.git", dataset="Terms")
