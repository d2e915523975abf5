"""Every page in access_rules.txt, in Chromium: axe's serious and critical checks, and no sideways scrolling on a phone.

It is not under tests/browser, because Django refuses queries while that package's Playwright is running.
"""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from annotations.studies.models import Kind
from benchmarks.running_site import browser, chromium_path
from tests.annotations.rest.world import World, signed_in
from tests.annotations.test_access import rules
from tests.browser.conftest import PATIENCE
from tests.support import require, work_off

pytestmark = pytest.mark.slow

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 320, "height": 640}
# Once all rules have run, only these can change with the colours or the width.
LOOKS = {
    "light": (DESKTOP, "light", None),
    "dark": (DESKTOP, "dark", ["color-contrast", "link-in-text-block"]),
    "on a phone": (PHONE, "light", ["scrollable-region-focusable", "button-name", "link-name", "label"]),
}
VIOLATIONS = """async (runOnly) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...(runOnly && { runOnly }) });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes: [first] }) => `${id} at ${first.target}: ${first.failureSummary.split("\\n")[1].trim()}`);
}"""
# The API's reference has hundreds, all alike.
UNFOLD = "() => [...document.querySelectorAll('details')].slice(0, 20).forEach((one) => (one.open = true))"
# Or a page that polls would change under axe.
HOLD_STILL = "addEventListener('htmx:beforeRequest', (event) => event.preventDefault())"
IS_TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"
# What a page shows only with a query, and the reports that stand alone.
VARIANTS = [
    "/read/{version}/?by=risk",
    "/read/{version}/?by=risk&export",
    "/experiments/{experiment}/files/report.html",
    "/experiments/{compared}/",
    "/experiments/{sorting}/",
    "/projects/{project}/review/?show=all",
    "/studies/power/",
    "/studies/{study}/design/",
    "/studies/{study}/files/report.html",
    "/studies/{draft}/design/questions/?kind=content",
]
DIALOGS = {"g": "guidelines", "/": "picker", "h": "picker", "f": "flagging", "?": "shortcuts"}


def faults(page):
    page.evaluate(AXE_SCRIPT)
    page.evaluate(UNFOLD)
    found = []
    for look, (size, scheme, only) in LOOKS.items():
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        found += [f"{look}: {one}" for one in page.evaluate(VIOLATIONS, only)]
        found += [f"{look}: it scrolls sideways"] * page.evaluate(IS_TOO_WIDE)
    return found


def fill_in(world):
    """What the world lacks: a dispute, a risk model's curves, and a draft with every kind of question and summary."""
    api, ids = world.admin, world.ids
    world.reviewer.expect(201, "post", f"projects/{ids['project']}/items/{ids['item']}/label/", classes=["good"])
    systems = ["tfidf-rf", "lead"]
    ids["compared"] = api.made("experiments/", dataset="terms", systems=systems, sentences=2, folds=2)["id"]
    draft = f"studies/{ids['draft']}/"
    api.expect(200, "patch", draft, layout="beside", policies_each=1, channel="open")
    api.expect(201, "post", f"{draft}conditions/", system="lead", sentences=2, presentation="highlights")
    questions = [{"kind": kind} for kind in (Kind.BEST_WORST, Kind.TEXT, Kind.COMMENT, Kind.BACKGROUND)]
    for policy in api.every(f"{draft}policies/"):
        questions.append({"kind": Kind.CONTENT, "options": ["Yes", "No"], "correct": 1, "policy": policy["id"]})
    for number, question in enumerate(questions):
        api.expect(201, "post", f"{draft}questions/", name=f"q{number}", wording="What of it?", **question)
    work_off()


def listed_pages(admin, stranger, ids):
    """A download is shown as a page, if it is one. What takes only a POST, or gives data or a fragment, is none."""
    addresses = [(rule.who in ("anyone", "link"), rule.address) for rule in rules() if not rule.method]
    seen = set()
    for is_public, address in addresses + [(False, one) for one in VARIANTS]:
        page = stranger if is_public else admin
        response = page.request.get(address.format_map(ids))
        assert response.status in (200, 405) or address not in VARIANTS, address
        assert response.status < 500 and "?next=" not in response.url, address
        if response.url in seen or not response.body().lstrip().lower().startswith(b"<!doctype html"):
            continue
        seen.add(response.url)
        if "attachment" in response.headers.get("content-disposition", ""):
            page.goto("about:blank")
            page.set_content(response.text())
        else:
            page.goto(response.url)
        if page.locator("main.bench").count():
            yield from workbench(page, address)
        else:
            yield address, page


def workbench(page, address):
    page.locator(".unit.current").wait_for()
    page.keyboard.press("Escape")  # The guidelines open on a first visit.
    yield address, page
    for key, dialog in DIALOGS.items() if address.endswith("/queue/") else ():
        page.keyboard.press(key)
        page.locator(f"#{dialog}[open]").wait_for()
        yield f"{address} after {key}", page
        page.keyboard.press("Escape")


def participants_screens(admin, stranger, ids):
    admin.goto("/studies/{draft}/preview/?page=1".format_map(ids))
    while (onward := admin.locator("a.primary")).count():
        yield admin.url, admin
        admin.goto(onward.evaluate("link => link.href"))
    stranger.goto("/take/{study_code}/".format_map(ids))
    yield "A participant who is refused", stranger
    stranger.goto("/take/{study_code}/?PROLIFIC_PID=another".format_map(ids))
    for button in ("I agree", "Next"):
        with stranger.expect_navigation():
            stranger.get_by_role("button", name=button).click()
    stranger.get_by_text("needs another look").wait_for()
    yield "A participant's screen with an answer missing", stranger


def after_an_upload(admin):
    admin.goto("/datasets/import/")
    table = {"name": "odd.csv", "mimeType": "text/csv", "buffer": b"firm,words,view\nAcme,We sell your data.,awful\n"}
    admin.locator("[type=file]").first.set_input_files(table)
    admin.locator("main button.primary").first.click()
    admin.get_by_role("region", name="The first rows").wait_for()
    yield "Mapping a table's columns", admin


def test_every_page_passes_axe_in_light_and_dark_and_fits_a_phone(live_server, tmp_path):
    require(chromium_path(), "Chromium")
    world = World(tmp_path)
    fill_in(world)
    session = signed_in(world.admin.user).cookies["sessionid"].value
    with browser() as chromium:
        admin, stranger = (chromium.new_page(base_url=live_server.url) for _ in range(2))
        for page in (admin, stranger):
            page.set_default_timeout(PATIENCE)
            page.add_init_script(HOLD_STILL)
        admin.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        tours = (
            listed_pages(admin, stranger, world.ids),
            participants_screens(admin, stranger, world.ids),
            after_an_upload(admin),
        )
        found = {name: faults(page) for tour in tours for name, page in tour}

        # It can fail, in each look.
        stranger.goto("about:blank")
        stranger.set_content(
            """<html lang="en"><title>Poor</title><style>:root { color-scheme: light dark; background: Canvas }</style>
            <button></button><p style="color: #333; width: 500px">Dark on dark"""
        )
        assert [one.partition(" at ")[0] for one in faults(stranger)] == [
            "light: button-name",
            "dark: color-contrast",
            "on a phone: button-name",
            "on a phone: it scrolls sideways",
        ]
    assert len(found) > 80
    if lines := [f"{name}, {one}" for name, own in found.items() for one in own]:
        pytest.fail("\n".join(lines))
