"""An export that is corrected elsewhere, and imported again."""

import csv
import json

import pytest

from annotations.exports.snapshots import snapshot_export
from tests.annotations.interchange.support import QUOTED, content, rows_of, saved, snapshot_of, written
from tests.support import CLOSES, TRACKS


def verdict_on(text):
    (row,) = (row for row in rows_of("terms") if row["text"] == text)
    return row["label"], row["origin"], row["cases"]


def edited(path, text, **cells):
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = [row | cells if row["text"] == text else row for row in csv.DictReader(file)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    return path


def votes(path, *rows):
    lines = (f'acme,"{CLOSES}",{row}' for row in rows)
    path.write_text("\n".join(["service,text,annotator,label,case,origin", *lines]))
    return path


def test_siding_with_the_minority_is_a_correction_and_doubles_no_annotator(import_folder, tmp_path):
    import_folder(votes(tmp_path / "votes.csv", "ann,bad,Closes", "bob,bad,Closes", "cyd,neutral"))
    assert verdict_on(CLOSES) == ("bad", "majority", ["closes"])
    import_folder(edited(saved("terms", tmp_path / "out.csv", "csv"), CLOSES, label="neutral"))
    assert (verdict_on(CLOSES), snapshot_of("terms").totals.annotators) == (("neutral", "imported", []), 3)


def test_a_correction_in_the_annotators_table_leaves_the_old_origin_and_case_behind(awkward, import_folder, tmp_path):
    import_folder(edited(saved("terms", tmp_path / "out.csv", "csv", "annotators"), QUOTED, resolved="good"))
    assert verdict_on(QUOTED) == ("good", "imported", [])


def test_a_class_changed_in_label_studio_drops_the_case_that_was_left_in_its_box(awkward, import_folder, tmp_path):
    tasks = json.loads(content(snapshot_export(snapshot_of("terms"), format="label-studio")))
    (annotation,) = tasks[0]["annotations"]
    assert annotation["ground_truth"] is False  # Left out, it would be true once Label Studio had imported it.
    for region in (one for one in annotation["result"] if one["value"]["text"] == QUOTED):
        region["value"]["labels"] = ["good"]
    import_folder(written(tmp_path / "tasks.json", tasks))
    assert verdict_on(QUOTED) == ("good", "imported", [])


@pytest.mark.parametrize("origin", ["", "adjudicated"])
def test_a_row_without_an_annotator_overrules_the_others_only_if_it_says_so(import_folder, tmp_path, origin):
    error = import_folder(votes(tmp_path / "votes.csv", "ann,bad", "bob,bad", f",good,,{origin}")).error
    if origin:
        assert verdict_on(CLOSES) == ("good", "adjudicated", [])
    else:
        assert "row 4: this sentence has rows with and without an annotator" in error


def test_labels_left_on_an_old_version_are_not_current(import_folder, tmp_path, admin_client):
    text = f"{CLOSES} {TRACKS}"
    labels = [[0, len(CLOSES), "bad"], [len(CLOSES) + 1, len(text), "bad"]]
    import_folder(written(tmp_path / "all.jsonl", [{"text": text, "label": labels, "service": "a", "document": "b"}]))
    (tmp_path / "new/a").mkdir(parents=True)
    (tmp_path / "new/a/b.txt").write_text(f"Welcome to the new terms.\n\n{CLOSES}")
    import_folder(tmp_path / "new")
    current = admin_client.get("/api/v1/labels/?dataset=terms&current=true").json()["results"]
    assert [one["text"] for one in current if one["resolves"]] == [CLOSES]
