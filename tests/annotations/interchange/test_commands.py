import json

import pytest
from click.testing import CliRunner

from privsum_platform.cli import main
from tests.annotations.interchange.support import labels_of, rows_of, saved, snapshot_of
from tests.support import CLOSES, real_data


@pytest.fixture
def run(transactional_db, monkeypatch):
    monkeypatch.setattr("privsum_platform.cli.export.open_site", lambda: None)
    monkeypatch.setattr("privsum_platform.cli.imports.open_site", lambda: None)
    monkeypatch.setattr("privsum_platform.cli.jobs.interrupt_on_every_stop_signal", lambda: None)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))


def test_a_table_is_imported_and_exported_by_command(run, tmp_path):
    (tmp_path / "in.csv").write_text(f'Wording,Unfair\n"{CLOSES}",1\n')
    mapping = ("--column", "text=Wording", "--column", "label=Unfair", "--class", "1=bad")
    assert (
        run(
            "import", tmp_path / "in.csv", *mapping, "--credit", "Model-labelled.", "--licence", "CC BY-NC 4.0"
        ).exit_code
        == 0
    )
    done = run("export", "in", "--out", tmp_path / "out/in.parquet")
    assert "is for research only" in done.stderr
    manifest = json.loads((tmp_path / "out/in.parquet.manifest.json").read_text())
    assert manifest["files"]["in.parquet"]["bytes"] == (tmp_path / "out/in.parquet").stat().st_size
    printed = run("export", "in", "--snapshot", manifest["snapshot"][:8], "--out", "-").stdout
    assert (json.loads(printed)["text"], json.loads(printed)["label"]) == (CLOSES, "bad")
    for wrong, message in {
        ("--snapshot", "zz"): "Unknown snapshot",
        ("--table", "segments"): "has no segments",
        ("--study", 1): "one thing",
    }.items():
        assert message in run("export", "in", *wrong, "--out", tmp_path / "x").stderr
    assert not (tmp_path / "x").exists()


def test_a_folder_replaces_an_earlier_export_and_nothing_else(run, awkward, import_folder, tmp_path):
    out = tmp_path / "out"
    assert run("export", "terms", "--format", "hf", "--out", out).exit_code == 0
    (out / "notes.txt").write_text("Mine.")
    (tmp_path / "one.csv").write_text("text,label\nHello there.,good\n")
    import_folder(tmp_path / "one.csv", "one")
    assert run("export", "one", "--format", "hf", "--out", out).exit_code == 0
    assert sorted(path.name for path in out.rglob("*.*")) == [
        "README.md",
        "manifest.json",
        "notes.txt",
        "train.parquet",
    ]
    (tmp_path / "README.md").write_text("Mine.")
    assert "not from an earlier export" in run("export", "one", "--format", "hf", "--out", tmp_path).stderr
    assert (tmp_path / "README.md").read_text() == "Mine."


def test_the_papers_csv_is_split_and_its_faults_are_reported(import_folder, tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/full.csv").write_text(
        "Service,QouteText,Point\nacme,We keep your logs.The logs are sold.,neutral\nacme,,bad\n"
        "acme,We keep your logs.The logs are sold.,bad\nacme,You may leave.,neutral\nzed,You may leave.,neutral\n"
    )
    (tmp_path / "paper/cases.csv").write_text(
        ",Service,QouteText,Case,Point\n0,acme,You may leave.,Leaving is free,good\n"
    )
    report = "\n".join(import_folder(tmp_path / "paper").result["notes"])
    assert [(row["text"], row["label"]) for row in rows_of("terms")] == [
        ("You may leave.", "good"),
        ("We keep your logs.", "bad"),
        ("The logs are sold.", "bad"),
        ("You may leave.", "neutral"),
    ]
    for said in (
        "without a quote were skipped (1): full.csv row 3",
        "count as risky (1): full.csv row 4",
        "several services",
    ):
        assert said in report


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "skipped"), [("upstream", "Services: 30"), ("keymanesh", "Rows without a quote were skipped (6)")]
)
def test_real_data_imports_and_survives_a_round_trip(import_folder, tmp_path, name, skipped):
    job = import_folder(real_data(name), name)
    assert any(note.startswith(skipped) for note in job.result["notes"])
    assert len(labels_of(name)) > 5000
    for format in ("csv", "label-studio"):
        assert import_folder(saved(name, tmp_path / format, format), format).error == ""
        for theirs, ours in zip(rows_of(format), rows_of(name), strict=True):
            assert all(theirs[field] == ours[field] for field in ("service", "start", "text", "label", "cases", "fold"))
        assert snapshot_of(format).sources == snapshot_of(name).sources
