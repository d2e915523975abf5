"""robots.txt, pauses, the guard and the schedule."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from annotations.jobs.actions import cancel
from annotations.jobs.models import Job
from annotations.watching.actions import change, start_check, watch_address
from annotations.watching.hosts import StoredHosts
from annotations.watching.models import Check, Host, RobotsFile, Watch
from annotations.watching.scheduling import CHECKS_AT_ONCE, start_due_checks
from summarizers.errors import BadInput
from summarizers.io.fetching import Request
from summarizers.io.visiting import Visitor
from tests.annotations.watching.support import CHANGED, TEXT, check, page, paths, watched
from tests.support import work_off
from workers.tidying import discard_old_visits

HOUR = timedelta(hours=1)


def together(count, work):
    def run(_):
        start.wait()
        try:
            return work()
        finally:
            connection.close()

    start = Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def hours_until(moment):
    return round((moment - timezone.now()) / HOUR, 1)


@pytest.mark.parametrize(
    ("status", "rules", "outcome"),
    [
        (200, "\ufeffUser-agent: *\nDisallow: /priv", "disallowed"),
        (200, "User-agent: *\nAllow: /\n\nUser-agent: privsum\nDisallow: /*cy$", "disallowed"),
        (200, "User-agent: *\nDisallow: /\nAllow: /privacy\n\0", "new-version"),
        (403, "User-agent: *\nDisallow: /", "new-version"),
        (500, "", "failed"),
        (429, "", "failed"),
    ],
)
def test_robots_txt_is_obeyed_as_rfc_9309_says(site, status, rules, outcome):
    site.pages |= {"/robots.txt": (301, {"Location": "/rules"}, b""), "/rules": (status, {}, rules.encode())}
    site.pages["/privacy"] = page(TEXT)
    assert check(watch_address(f"{site.url}/privacy")).outcome == outcome
    assert ("/privacy" in paths(site)) == (outcome == "new-version")


def test_robots_txt_is_read_once_a_day_and_holds_after_a_redirect(site, monkeypatch):
    monkeypatch.setenv("PRIVSUM_CONTACT", "lab@example.org")
    site.pages["/robots.txt"] = (200, {}, b"User-agent: *\nDisallow: /moved")
    watch = watched(site)
    site.pages |= {"/privacy": (302, {"Location": "/moved"}, b""), "/moved": page(CHANGED)}
    assert check(watch).outcome == "disallowed"
    RobotsFile.objects.update(fetched=timezone.now() - 25 * HOUR)
    del site.pages["/robots.txt"]
    assert check(watch).outcome == "new-version"
    assert paths(site) == ["/robots.txt", "/privacy", "/privacy", "/robots.txt", "/privacy", "/moved"]
    (name,) = {one.headers["User-Agent"] for one in site.seen}
    assert name.startswith("PrivSum/") and name.endswith("; lab@example.org)")


def test_the_crawl_delay_parts_the_requests_of_all_workers(site):
    def visit():
        with Visitor(StoredHosts(lambda _: None)).open(f"{site.url}/privacy") as answer:
            return b"".join(answer.chunks())

    site.pages |= {"/robots.txt": (200, {}, b"User-agent: *\nCrawl-delay: 0.3"), "/privacy": page(TEXT)}
    assert [visit(), *together(3, visit)] == [page(TEXT)[2]] * 4
    assert min(after.at - before.at for before, after in pairwise(site.seen)) >= 0.3


def test_a_long_crawl_delay_puts_the_check_off_and_is_no_failure(site):
    site.pages |= {"/robots.txt": (200, {}, b"User-agent: *\nCrawl-delay: 7200"), "/privacy": page(TEXT)}
    watch = watch_address(f"{site.url}/privacy")
    assert (check(watch).outcome, watch.failures, hours_until(watch.due)) == ("put-off", 0, 2)
    Host.objects.update(free_at=timezone.now())
    assert check(watch).outcome == "new-version" and paths(site) == ["/robots.txt", "/privacy"]


def test_retry_after_holds_for_every_watch_on_the_host(site):
    watch, other = watched(site), watch_address(f"{site.url}/terms")
    site.pages["/privacy"] = (429, {"Retry-After": 3 * 3600}, b"")
    assert "left alone for 180 minutes" in check(watch).detail
    site.seen.clear()
    start_due_checks()
    assert not other.checks.exists()
    assert (check(other).outcome, hours_until(other.due), site.seen) == ("put-off", 3, [])


def test_failures_in_a_row_double_the_wait_up_to_a_week(site):
    watch = watch_address(f"{site.url}/gone")
    assert [check(watch) and hours_until(watch.due) for _ in range(5)] == [24, 48, 96, 168, 168]


@pytest.mark.parametrize(("path", "dataset"), [("/privacy", ""), ("/versions.git", "a"), ("/all.zip", "a")])
@pytest.mark.parametrize("knows_robots", [False, True])
def test_the_guard_stops_every_kind_of_request(site, monkeypatch, path, dataset, knows_robots):
    monkeypatch.delenv("PRIVSUM_FETCH_PRIVATE")
    if knows_robots:
        RobotsFile.objects.create(origin=site.url, text="", fetched=timezone.now())
    assert "private address" in check(watch_address(site.url + path, dataset=dataset)).detail
    assert site.seen == []


@pytest.mark.parametrize("allowed", [1, 2, 3])
def test_the_guard_is_asked_again_at_each_redirect(site, allowed):
    site.pages |= {"/robots.txt": (302, {"Location": "/rules"}, b""), "/a": (302, {"Location": "/b"}, b"")}
    visitor = Visitor(StoredHosts(lambda _: None), lambda address: len(site.seen) < allowed)
    with pytest.raises(BadInput, match="private address"), visitor.open(f"{site.url}/a", Request()):
        pass
    assert paths(site) == ["/robots.txt", "/rules", "/a"][:allowed]


def test_a_schedule_fires_once_among_many_workers_and_once_after_downtime(site):
    watch = watched(site)
    Watch.objects.update(due=timezone.now() - 1000 * HOUR)
    for _ in range(2):
        together(6, start_due_checks)
        work_off()
    watch.refresh_from_db()
    assert (watch.checks.count(), hours_until(watch.due), paths(site).count("/privacy")) == (2, 24, 2)
    assert len({job.pk for job in together(4, lambda: start_check(watch))}) == 1


def test_few_checks_start_at_once_each_on_a_host_of_its_own(transactional_db):
    """Their jobs are only queued."""
    watches = [watch_address(f"https://{number // 2}.invalid/{number}") for number in range(20)]
    change(watches[0], paused=True)
    start_due_checks()
    assert CHECKS_AT_ONCE == 4 and [one.watch for one in Check.objects.order_by("pk")] == [
        watches[number] for number in (1, 2, 4, 6)
    ]
    cancel(Job.objects.earliest("pk"))
    start_due_checks()
    assert str(watches[1].checks.get()) == "Failed. The check was cancelled." and watches[8].checks.exists()


def test_the_log_outlives_its_jobs(site):
    watch = watched(site)
    Job.objects.update(finished=timezone.now() - 200 * HOUR)
    discard_old_visits()
    assert not Job.objects.exists() and watch.checks.get().outcome == "new-version"
