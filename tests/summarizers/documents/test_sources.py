import gzip

import pytest

from summarizers.documents.inputs import documents_at
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.fetching import fetch, is_public
from summarizers.io.sources import open_source
from tests.support import zip_of


def listing(tmp_path, data):
    (tmp_path / "a.zip").write_bytes(data)
    with open_source(tmp_path / "a.zip") as files:
        return {str(file.path): file.read() for file in files}


def test_a_zip_is_listed_without_its_wrapper_or_clutter(tmp_path):
    files = {"all/acme/a.txt": "A", "all\\bolt\\b.txt": "B", "__MACOSX/all/._a.txt": "", "all/.DS_Store": ""}
    inner = {"all/more.zip": zip_of({"c.txt": "C"})}
    assert listing(tmp_path, zip_of(files | inner)) == {"acme/a.txt": b"A", "bolt/b.txt": b"B", "more/c.txt": b"C"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"], ids=["macos", "windows"])
def test_a_zip_that_does_not_state_the_encoding_of_its_names(tmp_path, encoding):
    name = "Müller café.txt".encode(encoding)
    data = zip_of({"x" * len(name): "A"}).replace(b"x" * len(name), name)
    assert listing(tmp_path, data) == {"Müller café.txt": b"A"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zip_of({"a.txt": "A", "../b.txt": "B"}), "leads out of it"),
        (zip_of({"b.zip": zip_of({"c.zip": zip_of({"d.zip": zip_of({"e.txt": "E"})})})}), "nested more than 3"),
        (zip_of({"a.txt": "A" * 2 * limits.MB}), "unpacked, is larger than the limit"),
        (zip_of({}), "no files"),
        (b"not a zip", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_before_anything_is_read(tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", limits.MB)
    with pytest.raises(BadInput, match=message):
        listing(tmp_path, data)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_addresses_are_not_public(address):
    assert not is_public(address)


def test_public_addresses_are():
    assert is_public("93.184.216.34") and is_public("2606:2800:220:1::1")


def test_a_private_address_is_never_reached_unless_the_setting_allows_it(web_server, monkeypatch):
    web_server.pages["/p"] = (200, {}, b"Hello.")
    with pytest.raises(BadInput, match="private address"):
        fetch(f"{web_server.url}/p")
    assert web_server.requests == []
    monkeypatch.setenv("PRIVSUM_FETCH_PRIVATE", "1")
    assert fetch(f"{web_server.url}/p").data == b"Hello."


def test_the_address_rule_is_applied_again_after_a_redirect(web_server):
    web_server.pages["/old"] = (302, {"Location": "/new"}, b"")
    answers = iter([True, False])
    with pytest.raises(BadInput, match="private address"):
        fetch(f"{web_server.url}/old", lambda address: next(answers))
    assert web_server.requests == ["/old"]


def test_a_fetch_follows_redirects_and_keeps_the_type(web_server):
    headers = {"Content-Type": "text/html; charset=latin-1", "Content-Encoding": "gzip"}
    web_server.pages |= {"/old": (301, {"Location": "/new"}, b""), "/new": (200, headers, gzip.compress(b"<p>Hi.</p>"))}
    fetched = fetch(f"{web_server.url}/old", lambda address: True)
    assert (fetched.data, fetched.media_type, fetched.encoding) == (b"<p>Hi.</p>", "text/html", "latin-1")


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((404, {}, b""), "status 404"),
        ((302, {"Location": "/p"}, b""), "redirects more than"),
        ((302, {"Location": "file:///policy.txt"}, b""), "not a web address"),
        ((200, {"Content-Length": 999}, b"Cut short."), "did not answer"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 21 * limits.MB)), "limit of 20 MB"),
    ],
)
def test_a_failed_fetch_says_why(web_server, page, message):
    web_server.pages["/p"] = page
    with pytest.raises(BadInput, match=message):
        fetch(f"{web_server.url}/p", lambda address: True)


def test_a_folder_reports_each_skipped_file_that_could_be_a_policy(tmp_path):
    (tmp_path / "page_files").mkdir()
    for name in ("a.txt", "terms.pages", "old.DOC", "eula", "logo.png", "a.css", "page_files/a.js.download"):
        (tmp_path / name).write_text("We sell data.")
    found = dict(documents_at(str(tmp_path)))
    assert found.pop("a.txt").text == "We sell data."
    assert sorted(found) == ["eula", "old.DOC", "terms.pages"]
    assert all(str(problem).startswith(f"{name} was skipped") for name, problem in found.items())


def test_a_folder_lists_its_files_in_the_order_of_their_paths(tmp_path):
    names = ["a/b.txt", "a b/a.txt", "a-b.txt", "a.txt", "a/a/z.txt", "B.txt", "é.txt"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name, encoding="utf-8")
    with open_source(tmp_path) as files:
        assert [file.read().decode() for file in files] == sorted(names, key=lambda name: name.split("/"))
        assert (len(files), files[0].name, files[-1].name) == (7, "B.txt", "é.txt")
