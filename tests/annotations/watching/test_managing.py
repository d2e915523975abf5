"""The pages, the routes and the command."""

import json
from zipfile import ZipFile

import pytest

from annotations.watching.models import Watch
from tests.annotations.rest.support import Script
from tests.annotations.watching.support import TEXT, page
from tests.histories import KEEPS, commit
from tests.support import privsum, work_off


def test_an_admin_adds_checks_pauses_and_stops_a_watch_on_its_pages(site, admin_client):
    site.pages["/privacy"] = page("&lt;script&gt; Page not found.")
    own = admin_client.post("/watching/new/", {"address": f"{site.url}/privacy", "hours": 6}).url
    for answer in (site.pages["/privacy"], page(TEXT)):
        site.pages["/privacy"] = answer
        assert "Under way" in admin_client.post(f"{own}check/", follow=True).text
        work_off()
    shown = admin_client.post(f"{own}pause/", follow=True).text
    assert all(words in shown for words in ("New version", "Not the policy", "&lt;script&gt; Page", "Resume"))
    assert "Paused" in admin_client.get("/watching/").text
    for hours in (12, 48):  # The second comes from a stale tab.
        admin_client.post(f"{own}interval/", {"hours": hours, "was": 6})
    assert Watch.objects.get().hours == 12
    assert "Nothing is watched" in admin_client.post(f"{own}stop/", follow=True).text


def test_a_script_does_the_same(site):
    api, site.pages["/privacy"] = Script("ada", admin=True), page(TEXT)
    own = f"watches/{api.expect(201, 'post', 'watches/', address=f'{site.url}/privacy')['id']}/"
    (version,) = (one["id"] for one in api.job(f"{own}check/")["made"] if one["kind"] == "version")
    watch = api.expect(200, "patch", own, paused=True, hours=2)
    assert (watch["paused"], watch["hours"], watch["last_check"]["version"]) == (True, 2, version)
    assert api.every("checks/", watch=watch["id"], outcome="new-version") == [watch["last_check"]]
    api.expect(204, "delete", own)
    assert api.every("watches/") == [] and api.get(f"versions/{version}/")


def test_what_cannot_be_watched_is_refused_with_the_reason(transactional_db, tmp_path):
    api = Script("ada", admin=True)
    api.expect(201, "post", "watches/", address="a.invalid/terms")
    for sent, words in [
        ({"address": "https://a.invalid/terms"}, "watched already"),
        ({"address": str(tmp_path), "dataset": "a"}, "not a web address"),
        ({"address": tmp_path.as_uri(), "dataset": "a"}, "not a web address"),
        ({"address": "https://me:secret@a.invalid/"}, "name or password"),
        ({"address": "https://a.invalid/versions.git"}, "Name the dataset"),
        ({"address": "https://a.invalid/" + "a" * 2000}, "2,000"),
        ({"address": "https://a.invalid/", "hours": 0}, "from 1 to"),
    ]:
        assert words in api.refused("post", "watches/", **sent)


@pytest.mark.slow
def test_the_command_watches_a_path_and_a_backup_holds_the_watch(home, tmp_path):
    def run(*arguments):
        done = privsum(home, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    folder = commit(tmp_path / "versions", "2020-01-01", {"Acme/Terms.md": KEEPS})
    assert run("watch", "add", folder, "--dataset", "archive") == f"Watch 1: {folder}\n"
    assert "Dataset: archive" in run("watch", "check", "--due")
    run("watch", "change", 1, "--pause")
    assert run("watch", "list") == f"1\tpaused\timport\t{folder}\n"
    folder.rename(tmp_path / "moved")
    failed = privsum(home, "watch", "check", 1)
    assert failed.returncode == 1 and "does not exist" in failed.stderr
    assert [line.split("\t")[1] for line in run("watch", "log", 1).splitlines()] == ["import", "failed"]
    run("backup", tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as backup:
        rows = json.loads(backup.read("manifest.json"))["rows"]
    assert (rows["watching.watch"], rows["watching.check"]) == (1, 2)
    assert "no longer watched" in run("watch", "stop", 1)
