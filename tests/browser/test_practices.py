import pytest
from playwright.sync_api import expect

from tests.annotations.test_practices import PASTED
from tests.browser.test_reader import paste
from tests.practices import RETENTION, SHARING, write_opp115
from tests.support import zip_of


@pytest.mark.slow
def test_from_opp115_to_a_reader_that_skips_one_practice_and_shortens_another(page, tmp_path):
    files = {
        str(path.relative_to(tmp_path)): path.read_bytes()
        for path in write_opp115(tmp_path).rglob("*")
        if path.is_file()
    }
    page.goto("/datasets/import/")
    page.get_by_label("File").set_input_files({"name": "a.zip", "mimeType": "", "buffer": zip_of(files)})
    page.get_by_label("Name").fill("practices")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="practices", level=1, exact=True)).to_be_visible()
    page.goto("/models/")
    page.get_by_role("button", name="Train svm-tfidf on practices").click()
    stop = page.get_by_role("button", name="Stop using it")
    expect(stop).to_be_visible()
    model = page.url
    try:
        paste(page, PASTED)
        quotes = page.locator("#chosen .quote:visible")
        expect(quotes).to_have_count(3)
        page.get_by_label(f"Sentences on {RETENTION}").select_option("Skip")
        page.get_by_label(f"Sentences on {SHARING}").select_option("Show 1")
        page.get_by_label("Most typical").check()
        for _ in ("now", "after a reload"):
            expect(quotes).to_have_count(1)
            expect(page.locator(".policy .chosen")).to_contain_text("we sell your records")
            page.reload()
        page.get_by_role("link", name="Risks overall").click()
        expect(page.get_by_role("slider")).to_be_visible()
    finally:  # The other tests share this site.
        page.goto(model)
        stop.click()
