from playwright.sync_api import expect

from tests.support import CLOSES, TRACKS


def test_a_table_goes_in_through_its_preview_and_comes_out_as_a_download(page, tmp_path):
    (tmp_path / "survey.csv").write_text(f'Firm,Wording,Verdict\nAcme,"{CLOSES}",unfair\nZed,{TRACKS},fine\n')
    page.goto("/datasets/import/")
    page.get_by_label("File").set_input_files(tmp_path / "survey.csv")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("cell", name=CLOSES)).to_be_visible()
    page.get_by_label("Service", exact=True).select_option("firm")
    page.get_by_label("Label", exact=True).select_option("verdict")
    page.get_by_label("unfair (1 row)").select_option("bad")
    page.get_by_label("fine (1 row)").select_option("neutral")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Export").first.click()
    page.get_by_label("CSV").check()
    expect(page.get_by_role("heading", name="-labels.csv")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert f'"{CLOSES}",bad,' in download.value.path().read_text()
