"""What becomes a version, and what never does."""

import pytest
from django.core.files.storage import default_storage
from urllib3 import Timeout

from annotations.corpus.actions import add_document, add_version, submit_version
from annotations.corpus.models import Policy, PolicyVersion
from annotations.inference.models import ScoreSet
from annotations.operations.deleting.texts import POLICY
from annotations.operations.policies import merge
from annotations.watching.actions import start_check, stop, watch_address
from annotations.watching.models import Check, Watch
from annotations.workbench.models import Text
from summarizers.documents.readers import read_document
from summarizers.documents.wrong_pages import detour
from summarizers.errors import BadInput
from summarizers.io import fetching
from tests.annotations.rest.support import Script
from tests.annotations.watching.support import CHANGED, TEXT, check, page, watched
from tests.histories import WALL
from tests.support import CALM, finished, work_off
from workers.runner import run_job

SHOP = " ".join(f"Fresh bargains, aisle {number}: kettles, lamps, rugs." for number in range(60))
WHOLE = page(CHANGED)[2]


def test_a_change_becomes_a_scored_version_that_projects_follow(site):
    watch = watched(site)
    Script("ada", admin=True).made("projects/", name="Risks", retrain_every=0)
    site.pages["/privacy"] = page(CHANGED)
    version = check(watch).version
    assert CHANGED in version.text and version.address == watch.address and Policy.objects.get().current == version
    assert ScoreSet.objects.count() == 2
    assert Text.objects.filter(version=version).exists() and not Text.objects.outdated().exists()


@pytest.mark.parametrize(
    ("given", "asked"), [({"ETag": '"1"'}, "If-None-Match"), ({"Last-Modified": "Monday"}, "If-Modified-Since")]
)
def test_an_unchanged_page_is_not_sent_again(site, given, asked):
    watch = watched(site, **given)
    assert check(watch).outcome == "unchanged"
    assert (site.seen[-1].headers[asked], site.seen[-1].sent) == (*given.values(), 0)


def test_the_same_words_make_no_version_and_undo_nobodys(site):
    watch = watched(site)
    site.pages["/privacy"] = page(TEXT.replace(". ", ".</p><p>"))
    assert check(watch).outcome == "unchanged"
    add_version(watch.policy_id, read_document(CHANGED.encode(), "a.txt"), "a.txt")
    assert check(watch).outcome == "unchanged" and PolicyVersion.objects.count() == 2


def test_no_failed_or_blocked_fetch_becomes_a_version(site):
    watch, before = watched(site), default_storage.listdir("uploads")
    site.pages |= {"/": page(CHANGED), "/account/login?next=1": page(CHANGED)}
    cases = [
        ((404, {}, WHOLE), "failed", "status 404"),
        ((500, {}, WHOLE), "failed", "status 500"),
        ((206, {}, WHOLE), "failed", "status 206"),
        ((304, {}, b""), "failed", "status 304"),
        ((200, {}, b""), "failed", ""),
        ((200, {"Content-Length": len(WHOLE)}, WHOLE[:-50]), "failed", "broke off"),
        ((200, {"Content-Length": None, "Transfer-Encoding": "chunked"}, b"fff\r\n" + WHOLE), "failed", "broke off"),
        ((302, {"Location": "/privacy"}, b""), "failed", "redirects more than 5"),
        ((302, {"Location": "mailto:a@example.com"}, b""), "failed", "not a web address"),
        (page(WALL, ETag='"wall"'), "wrong-page", "bot wall"),
        (page(WALL, ETag='"wall"'), "wrong-page", "bot wall"),
        (page("Sorry, page not found."), "wrong-page", "error page"),
        (page("Loading"), "wrong-page", "hardly any text"),
        ((302, {"Location": "/"}, b""), "wrong-page", "a home page"),
        ((302, {"Location": "/account/login?next=1"}, b""), "wrong-page", "signing in"),
        ((200, {"Content-Type": "text/html", "Content-Length": None}, WHOLE[:-50]), "doubtful", "stops before"),
        (page(TEXT[:-20]), "doubtful", "without its end"),
        (page(f"Something went wrong. {TEXT} {CHANGED}"), "doubtful", "begins as an error"),
        (page(CALM), "doubtful", "length"),
        (page(SHOP), "doubtful", "vocabulary"),
    ]
    for answer, outcome, words in cases:
        site.pages["/privacy"] = answer
        found = check(watch)
        assert found.outcome == outcome and words in found.detail, (found, words)
    assert (PolicyVersion.objects.count(), watch.failures) == (1, len(cases))
    assert default_storage.listdir("uploads") == before
    site.pages["/privacy"] = page(CHANGED)
    assert (check(watch).outcome, watch.failures) == ("new-version", 0)


def test_a_silent_host_and_a_first_page_that_is_a_wall_make_no_policy(site, monkeypatch):
    site.pages["/privacy"], watch = page(WALL), watch_address(f"{site.url}/privacy")
    assert "Verify you are human" in check(watch).excerpt
    monkeypatch.setattr(fetching, "TIMEOUT", Timeout(0.05))
    site.pages["/privacy"], site.delay = page(TEXT), 0.5
    assert "did not answer" in check(watch).detail and not Policy.objects.exists()


def test_an_admin_can_store_a_doubtful_page_and_the_watch_goes_on_from_it(site, admin_user):
    watch = watched(site, ETag='"old"')
    site.pages["/privacy"] = page(SHOP)
    assert check(watch).outcome == "doubtful"
    finished(submit_version(admin_user, watch.policy, url=watch.address))
    site.pages["/privacy"] = page(TEXT, ETag='"old"')
    assert check(watch).outcome == "doubtful"
    site.pages["/privacy"] = page(SHOP)
    assert check(watch).outcome == "unchanged"


@pytest.mark.parametrize(
    ("asked", "landed", "kind"),
    [
        ("a.test/privacy", "www.a.test/en-GB/", "a home page"),
        ("a.test/?page=privacy", "a.test/index.html", "a home page"),
        ("a.test/privacy", "login.a.test/start", "a page for signing in"),
        ("a.test/privacy", "a.test/users/sign_in", "a page for signing in"),
        ("a.test/privacy", "privacy.a.test/", ""),
        ("a.test/privacy", "a.test/legal/authors-terms", ""),
        ("login.a.test/privacy", "login.a.test/en/privacy", ""),
        ("a.test/", "www.a.test/en/", ""),
    ],
)
def test_a_redirect_is_judged_by_where_it_leads(asked, landed, kind):
    assert detour(f"https://{asked}", f"https://{landed}") == kind


def test_a_policy_has_one_watch_which_follows_a_merge_and_goes_with_it(site, admin_user):
    watch = watched(site)
    with pytest.raises(BadInput, match="watched already"):
        watch_address(f"{site.url}/other", policy=watch.policy)
    again = watch_address(f"{site.url}/privacy#top")
    assert "watched already" in check(again).detail
    stop(again)
    other = add_document(read_document(CALM.encode(), "a.txt"), "", service="B", title="T", service_is_known=True)
    merge(admin_user, watch.policy, into := other.version.policy)
    assert Watch.objects.get().policy == into and watch.address in POLICY.preview(into).lost[-1]
    POLICY.delete(into)
    assert not (Watch.objects.exists() or Check.objects.exists())


def test_a_watch_that_is_stopped_in_mid_check_stores_nothing(site):
    site.pages["/privacy"], watch = page(TEXT), watch_address(f"{site.url}/privacy")
    run_job((job := start_check(watch)).pk)
    run_job(job.children.get().pk)
    stop(watch)
    work_off()
    assert not Policy.objects.exists()
