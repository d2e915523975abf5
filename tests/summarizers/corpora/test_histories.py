import csv
from datetime import UTC, datetime

import openpyxl
import pytest

from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.opening import is_history, open_history
from summarizers.documents.failed_pages import failure_of
from summarizers.documents.versions import read_version
from summarizers.errors import BadInput
from summarizers.io import limits
from summarizers.io.dates import date_of
from tests.histories import KEEPS, RESTYLED, SELLS, WALL, commit, git, write_files
from tests.support import CALM, zip_of

ACME = "Acme/Privacy Policy.md"
BOTH = [("acme", "privacy-policy", "2021-03-04", KEEPS), ("acme", "privacy-policy", "2022-05-06", SELLS)]
HEADER = ["Company", "Document type", "Date", "Text"]


def listed(path, **columns):
    assert is_history(path, path.name, hints=Hints(columns))
    with open_history(path, path.name, Hints(columns)) as listing:
        return [
            (policy.service_key, policy.key, f"{one.date:%F}", listing.read(one.digest).decode().strip() + "\n")
            for policy in listing.policies()
            for one in policy.entries
        ]


def table(path, *rows, header=HEADER):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def repository(tmp_path):
    commit(tmp_path / "versions", "2021-03-04", {ACME: KEEPS, "README.md": "Read me."})
    return commit(tmp_path / "versions", "2022-05-06", {ACME: SELLS})


def test_a_repository_reads_the_same_in_every_form(repository, tmp_path):
    git(repository, "bundle", "create", tmp_path / "all.bundle", "--all")
    git(repository, "bundle", "create", tmp_path / "branch", "main")
    git(tmp_path, "clone", "--bare", repository, "bare.git")
    git(tmp_path, "clone", "--no-checkout", repository, "empty")
    git(repository, "worktree", "add", "--detach", tmp_path / "linked")
    write_files(repository, {ACME: "This was never committed."})
    for name in ("versions", "all.bundle", "branch", "bare.git", "empty", "linked"):
        assert listed(tmp_path / name) == BOTH


def test_a_merge_dates_a_change_by_when_it_reached_the_main_line(repository):
    git(repository, "switch", "--create", "draft")
    commit(repository, "2023-01-01", {ACME: RESTYLED})
    git(repository, "switch", "main")
    git(repository, "merge", "--no-ff", "--message", "Merge", "draft", date="2023-02-02")
    assert listed(repository) == [*BOTH, ("acme", "privacy-policy", "2023-02-02", RESTYLED)]


def test_nothing_that_a_repository_configures_is_run_or_heeded(repository, tmp_path, monkeypatch):
    mark, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {mark}\n")
    script.chmod(0o755)
    write_files(repository, {".gitattributes": "* filter=own diff=own\n"})
    git(repository, "replace", *(git(repository, "rev-parse", f"{at}:{ACME}").strip() for at in ("HEAD", "HEAD~")))
    for name in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.smudge"):
        git(repository, "config", name, script)
    git(repository, "config", "diff.orderFile", "missing")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(repository / ".git/config"))
    assert listed(repository) == BOTH and not mark.exists()
    git(repository, "status")
    assert mark.exists()


def test_a_history_with_parts_missing_is_refused(repository, tmp_path):
    git(tmp_path, "clone", "--depth=1", f"file://{repository}", "shallow")
    git(repository, "bundle", "create", tmp_path / "latest.bundle", "HEAD~..main")
    git(repository, "bundle", "create", tmp_path / "cut.bundle", "main")
    (tmp_path / "cut.bundle").write_bytes((tmp_path / "cut.bundle").read_bytes()[:-60])
    for name, said in {"shallow": "only part", "latest.bundle": "incomplete", "cut.bundle": "damaged"}.items():
        with pytest.raises(BadInput, match=said):
            listed(tmp_path / name)


def test_a_name_that_is_spelt_anew_continues_its_policy_unless_both_files_go_on(repository):
    commit(repository, "2023-01-01", {"Acme/privacy_policy.md": RESTYLED})
    whole = [*BOTH, ("acme", "privacy-policy", "2023-01-01", RESTYLED)]
    assert listed(repository) == whole
    assert listed(commit(repository, "2023-01-02", {ACME: None})) == whole
    with pytest.raises(BadInput, match="side by side"):
        listed(commit(repository, "2023-01-03", {ACME: KEEPS}))


def test_a_file_that_is_too_large_is_not_read_whole_and_the_next_is(repository, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", len(SELLS))
    assert [text for *_, text in listed(repository)] == [KEEPS[: len(SELLS) + 1] + "\n", SELLS]


@pytest.mark.parametrize(
    "pattern",
    [
        "Acme/Privacy Policy/{:%Y-%m-%d}.md",
        "Acme/Privacy Policy/{:%Y-%m-%dT%H-%M-%SZ}.md",
        "Acme/privacy-policy_{:%Y%m%d}.txt",
        "Acme/Privacy Policy ({:%Y.%m.%d}).md",
        "Acme/{:%Y%m%d%H%M%S}/Privacy Policy.md",
        "{:%Y-%m-%d}/Acme/Privacy Policy.md",
    ],
)
def test_a_date_is_found_anywhere_in_the_path_of_a_folder_or_a_zip(tmp_path, pattern):
    files = {pattern.format(datetime.fromisoformat(date)): text for *_, date, text in BOTH} | {"README.md": "Hello."}
    (tmp_path / "dated.zip").write_bytes(zip_of(files))
    assert listed(write_files(tmp_path / "dated", files)) == listed(tmp_path / "dated.zip") == BOTH


def test_a_zip_of_one_service_s_dated_files_keeps_the_service_s_name(tmp_path):
    (tmp_path / "a.zip").write_bytes(zip_of({f"Acme/Privacy Policy/{date}.md": text for *_, date, text in BOTH}))
    assert listed(tmp_path / "a.zip") == BOTH
    (tmp_path / "b.zip").write_bytes(zip_of({f"crawl/{name}/2021-03-04.md": KEEPS for name in ("Acme", "Brill")}))
    assert [service for service, *_ in listed(tmp_path / "b.zip")] == ["acme", "brill"]


def test_a_file_without_a_date_is_named(tmp_path):
    write_files(tmp_path, {"Acme/2021-03-04.md": KEEPS, "Acme/2022-05-06.md": SELLS, "Acme/2022-13-01.md": KEEPS})
    with pytest.raises(BadInput, match=r"Acme/2022-13-01\.md does not say its date"):
        listed(tmp_path)


def test_a_table_reads_the_same_however_it_is_saved(tmp_path):
    rows = [["ACME", "Privacy policy", "6 May 2022", SELLS], *[["Acme", "Privacy Policy", "2021-03-04", KEEPS]] * 2]
    book = openpyxl.Workbook()
    for row in [HEADER, *([*row[:2], datetime.fromisoformat(row[2]), row[3]] for row in BOTH)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.zip").write_bytes(zip_of({"a.csv": table(tmp_path / "a.csv", *rows).read_bytes()}))
    assert [listed(tmp_path / name) for name in ("a.csv", "a.xlsx", "a.zip")] == [BOTH] * 3
    assert listed(table(tmp_path / "b.csv", *rows, header=["site", "doc", "seen", "text"]), date="seen") == BOTH


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (["Acme", "Terms", "01/02/2024", SELLS], "row 4: '01/02/2024' could mean several days"),
        (["", "Terms", "2024-01-02", SELLS], "row 4: the service is empty"),
        (["Acme", "Terms", "2021-03-04", SELLS], "row 2 and .* row 4 differ"),
    ],
)
def test_a_doubtful_row_is_named(tmp_path, row, said):
    with pytest.raises(BadInput, match=said):
        listed(table(tmp_path / "a.csv", *(["Acme", "Terms", date, text] for *_, date, text in BOTH), row))


@pytest.mark.parametrize(
    "text",
    ["2024-06-26", "2024/06/26", "26.06.2024", "6/26/2024", "June 26, 2024", "20240626000000", "2024-06-26T02:00+02"],
)
def test_a_date_that_can_mean_one_day(text):
    assert date_of(text, "here") == datetime(2024, 6, 26, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["2024", "June 2024", "03-04-05", "45469", "1719360000", "soon", "June 26, 2024 1:00 XST"]
)
def test_any_other_date_is_refused(text):
    with pytest.raises(BadInput, match="as in 2024-06-26"):
        date_of(text, "here")


def test_other_corpora_with_dates_or_in_git_are_no_histories(tmp_path):
    sentences = [["Acme", "Terms", "2021-03-04", f"This is sentence {number}."] for number in range(4)]
    others = [
        table(tmp_path / "sentences.csv", *sentences),
        table(tmp_path / "labels.csv", [*sentences[0], "bad"], header=[*HEADER, "label"]),
        write_files(tmp_path / "titled", {"Acme/terms-2021-03-04.md": KEEPS, "Brill/terms-2022-05-06.md": SELLS}),
        commit(tmp_path / "texts", "2021-03-04", {"Acme/terms.txt": KEEPS}),
        commit(tmp_path / "points", "2021-03-04", {ACME: KEEPS, "points.csv": "service,quote,classification\n"}),
    ]
    assert [path.name for path in others if is_history(path, path.name)] == []


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        (WALL, "bot-wall"),
        ("You must log in to continue.", "bot-wall"),
        ("404\n\nThe ducks ate it.", "error-page"),
        ("Oh dear. Something went wrong on our side.", "error-page"),
        ("Diese Seite ist leider nicht verfügbar.", "error-page"),
        ("Privacy Policy\n\nLoading", "stub"),
        ("We collect nothing.", ""),
        ("当社は個人情報を収集しません。", ""),
        ("We use a captcha to verify you are human. If an error occurred, we log your address.", ""),
        (f"{CALM} " * 10 + "The log holds lines such as page not found.", ""),
    ],
)
def test_a_failed_page_is_told_from_a_short_policy(text, failure):
    assert failure_of(text) == failure


@pytest.mark.parametrize(
    ("old", "new", "is_layout"),
    [
        (KEEPS, RESTYLED, True),
        ("We don't sell - ever.", "We don’t  sell – ever.", True),
        ("| Name | Kept |\n|-|-|\n| Age | No |", "Name\n\nKept\n\nAge\n\nNo", True),
        (KEEPS, SELLS, False),
        ("It costs $1.50 now.", "It costs $150 now.", False),
        ("It costs $5 now.", "It costs €5 now.", False),
        ("We are not able to.", "We are notable to.", False),
        ("We sell:\n\n* age\n\nWe keep:\n\n* name", "We sell:\n\n* name\n\nWe keep:\n\n* age", False),
    ],
)
def test_only_layout_leaves_the_wording_equal(old, new, is_layout):
    before, after = (read_version(text.encode(), "a", "text/markdown") for text in (old, new))
    assert (before.wording == after.wording) == is_layout


def test_a_file_that_changes_after_it_was_listed_is_not_read_as_that_version(tmp_path):
    write_files(tmp_path, {"Acme/2021-03-04.md": KEEPS})
    with open_history(tmp_path, "a", Hints()) as listing:
        write_files(tmp_path, {"Acme/2021-03-04.md": SELLS})
        with pytest.raises(BadInput, match=r"2021-03-04\.md changed while it was being imported"):
            listing.read(next(listing.policies()).entries[0].digest)
