import json
import re

import pytest
from playwright.sync_api import expect

from benchmarks.running_site import wait_until
from tests.support import DEMO, zip_of

HOSTILE = "=SUM(A1) <script>alert(1)</script>"


@pytest.mark.slow
def test_from_a_zip_to_a_report_and_down_to_a_sentence(page):
    files = {str(path.relative_to(DEMO)): path.read_text() for path in DEMO.rglob("*.*")}
    files["services.csv"] = files["services.csv"].replace("Dozewell", HOSTILE)
    page.goto("/datasets/import/")
    page.get_by_label("File").set_input_files({"name": "a.zip", "mimeType": "", "buffer": zip_of(files)})
    page.get_by_label("Name").fill("mine")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Alignment")).to_be_visible()

    page.get_by_role("link", name="Evaluate").click()
    page.get_by_role("link", name="Quick").click()
    page.get_by_label("Length").fill("80")
    page.get_by_role("button", name="Launch").click()
    expect(page.locator(".finding")).to_contain_text("At 80 words, tfidf-rf")
    page.wait_for_load_state()
    assert page.locator(".plot").first.evaluate("image => image.naturalWidth") > 0
    downloads = {}
    page.get_by_text("Download…").click()
    for kind in ("results.json", "scores.csv"):
        with page.expect_download() as download:
            page.get_by_role("link", name=re.compile(f"^{kind}")).click()
        downloads[kind] = download.value.path().read_text()
    assert json.loads(downloads["results.json"])["dataset"] == "mine"
    assert f",'{HOSTILE}," in downloads["scores.csv"]

    page.locator(".results td a").first.click()
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.locator(".beside h2")).to_have_text(["tfidf-rf", "lead", "textrank"])
    page.locator("a.quote", has_text="binding arbitration").first.click()
    expect(page.locator(".policy .current")).to_contain_text("binding arbitration")


@pytest.mark.slow
def test_every_kind_of_page_in_the_demo_opens_and_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/")
    expect(page.locator("#overview[hx-get]")).to_have_count(0)
    waiting, kinds = ["/"], {"/"}
    while waiting:
        url = waiting.pop()
        assert page.goto(url).status == 200, url
        # A page that waits for a job reloads itself when the job ends.
        wait_until(page, "document.readyState === 'complete' && !document.querySelector('[hx-trigger^=every]')")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, url
        links = page.locator("a[href^='/']:not([download])")
        for link in links.evaluate_all("links => links.map(link => link.getAttribute('href'))"):
            kind = re.sub(r"\d+|[?#].*", "", link)
            if kind not in kinds and "." not in kind and not kind.startswith("/admin/"):
                kinds.add(kind)
                waiting.append(link)
    assert len(kinds) >= 20
