import base64
import csv
import io

from django.test import Client
from lxml import etree
from lxml.html import fromstring

from annotations.corpus.models import Policy, Service
from annotations.jobs.actions import cancel
from annotations.jobs.models import Job
from annotations.trends.models import Change, Course
from tests.annotations.rest.support import Script
from tests.annotations.rest.world import signed_in
from tests.annotations.trends.support import NO_SALE, ODD, SALE
from tests.annotations.workbench.campaign import start, store
from tests.summarizers.trends.support import TRAINS, policy
from tests.support import work_off

FEED, ATOM = "/trends/changes/feed.atom", {"a": "http://www.w3.org/2005/Atom"}


def service(name):
    return Service.objects.get(name=name).pk


def entries(response, part):
    return etree.fromstring(response.content).xpath(f"a:entry/a:{part}/text()", namespaces=ATOM)


def test_an_import_lists_its_material_changes_and_a_feed_reader_gets_them_by_token(ada, archive):
    changes = [
        (one["date"][:10], one["before"], one["after"], one["is_reversal"]) for one in ada.every("material-changes/")
    ]
    assert sorted(changes) == [
        ("2023-02-01", "", TRAINS, False),
        ("2023-02-01", NO_SALE, SALE, True),
        *[("2024-02-01", "", TRAINS, False)] * 2,
    ]
    reader = Client(headers={"Authorization": "Basic " + base64.b64encode(f"any:{ada.secret}".encode()).decode()})
    ids = entries(feed := reader.get(FEED), "id")
    assert len(set(ids)) == 4 and any(title.startswith(ODD) for title in entries(feed, "title"))
    assert sum(". Reversed: " in title for title in entries(feed, "title")) == 1
    assert len(entries(reader.get(FEED, {"since": "2024-01-01"}), "id")) == 2
    Course.objects.all().delete()
    assert "changes are missing" in signed_in(ada.user).get("/trends/changes/").text
    ada.job("scans/", dataset="archive")
    assert sorted(entries(reader.get(FEED), "id")) == sorted(ids)
    ada.token.delete()
    assert reader.get(FEED).status_code == Client().get(FEED).status_code == 401


def test_two_cases_of_one_clause_are_two_entries_to_a_feed_reader():
    assert len({Change(new_id=1, after_start=0, subject=case).key for case in ("trains-ai", "own:1")}) == 2


def test_a_services_page_and_timeline_show_both_wordings_and_the_dates(ada, archive):
    browser = signed_in(Script("ann").user)
    for address in (f"/policies/services/{service(ODD)}/", f"/trends/services/{service(ODD)}/", "/trends/changes/"):
        page = fromstring(browser.get(address).text)
        assert "".join(page.xpath("//del/text()")).split() == ["do", "not"] and not page.xpath("//main//b")
    assert "to 1 May 2024" in browser.get(f"/trends/services/{service('Shop 01')}/").text
    (timeline,) = (one for one in ada.every("timelines/", service=service("Shop 01")) if one["case"] == "trains-ai")
    assert [(one["since"][:10], one["until"][:10]) for one in timeline["spans"]] == [("2023-02-01", "2024-05-01")]


def test_a_comparison_tells_not_found_from_not_read(ada, archive):
    def cells(**query):
        ids = [service(name) for name in ("Shop 13", "Shop 01", "Shop 07")]
        page = fromstring(signed_in(ada.user).get("/trends/compare/", {"service": ids, **query}).text)
        return [" ".join(cell.itertext()).split()[:3] for cell in page.xpath("//tr[contains(th, 'to train AI')]/td")]

    found, missing = ["Yes", "We", "may"], ["–", "Not", "found"]
    assert cells() == [found, ["Not", "read"], missing]
    assert cells(on="2023-02-01") == [found, found, missing]
    rows = list(csv.DictReader(io.StringIO(ada.send("get", "comparison/", {"dataset": "archive"}).getvalue().decode())))
    assert [row["trains-ai"] for row in rows] == ["0", "", *"000110000001"]


def test_a_new_version_of_a_policy_that_was_added_by_hand_is_listed_unless_it_is_taken_back(ada):
    first = ada.made("policies/", text=policy(NO_SALE), service="Acme")
    assert ada.expect(409, "get", "timelines/", service=first["service"])
    ada.job(f"policies/{first['policy']}/versions/", text=policy(SALE))
    assert [one["after"] for one in ada.every("material-changes/")] == [SALE]
    current = Policy.objects.get().current_id
    signed_in(ada.user).post(f"/policies/versions/{first['id']}/restore/", {"was": current})
    ada.job("scans/", services=[first["service"]])
    assert Policy.objects.get().versions.count() == 3 and ada.every("material-changes/") == []


def test_a_page_does_not_start_a_cancelled_job_again(ada):
    address = f"/trends/services/{ada.made('policies/', text=policy(), service='Acme')['service']}/"
    browser = signed_in(ada.user)
    browser.get(address)
    cancel(Job.objects.get(kind="findings"))
    assert "was cancelled" in browser.get(address).text and Job.objects.filter(kind="findings").count() == 1


def test_nothing_is_shown_of_a_service_that_one_labels_blind(admin_client, ada):
    store(policy(NO_SALE))
    pk = store(policy(SALE)).policy.service_id
    ada.job("scans/", services=[pk])
    project, ann = start(admin_client, blind_percent=100), Script("ann")
    pages = [
        FEED,
        "/trends/changes/",
        f"/trends/services/{pk}/",
        f"/policies/services/{pk}/",
        f"/trends/compare/?service={pk}",
    ]
    pages += [f"/trends/compare/table/?service={pk}&format=jsonl", f"/api/v1/comparison/?services={pk}&format=jsonl"]
    pages += ["/api/v1/material-changes/", f"/api/v1/timelines/?service={pk}"]

    def showing():
        work_off()
        return [
            one
            for one in pages
            if any(word in signed_in(ann.user).get(one).getvalue() for word in (b"sell your personal", b'"spans"'))
        ]

    assert showing() == pages
    project.members.create(user=ann.user, role="annotator")
    assert showing() == []
