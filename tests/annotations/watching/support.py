from annotations.watching.actions import start_check, watch_address
from tests.summarizers.documents.printing import TEXT
from tests.support import finished

CHANGED = TEXT.replace("may sell", "never sell")


def page(text, **headers):
    html = f"<!doctype html><html><body><h1>Privacy</h1><p>{text}</p></body></html>"
    return 200, {"Content-Type": "text/html", **headers}, html.encode()


def check(watch):
    assert finished(start_check(watch)).error == ""
    watch.refresh_from_db()
    return watch.last_check


def watched(site, **headers):
    """A watch that has made its policy."""
    site.pages["/privacy"] = page(TEXT, **headers)
    watch = watch_address(f"{site.url}/privacy")
    assert check(watch).outcome == "new-version"
    return watch


def paths(site):
    return [one.path for one in site.seen]
