import json
import sqlite3
import threading
import zipfile
from contextlib import closing

import boto3
import pytest
from django.conf import settings
from django.db import connection
from moto.server import ThreadedMotoServer

from annotations.corpus.models import Collection, Service
from annotations.operations.backups import writing
from benchmarks.running_postgres import postgres_folder, running_postgres
from tests.annotations.rest.world import World
from tests.support import DEMO, POLICY, privsum, require, zip_of


def contents(path):
    """But for the audit log, which tells of the backups themselves."""
    with zipfile.ZipFile(path) as backup:
        names = [name for name in backup.namelist() if name != "manifest.json" and "auditentry" not in name]
        return {
            name: list(map(json.loads, backup.open(name))) if name.endswith(".jsonl") else backup.read(name)
            for name in names
        }


@pytest.fixture
def bucket():
    """The settings for an S3 server on loopback."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", "us-east-1", endpoint_url=url, **keys).create_bucket(Bucket="lab")
    yield {"PRIVSUM_S3_BUCKET": "lab", "AWS_ENDPOINT_URL": url, **{name.upper(): key for name, key in keys.items()}}
    server.stop()


@pytest.mark.slow
def test_a_site_with_one_of_everything_moves_whole_to_postgresql_and_s3_and_back(transactional_db, tmp_path, bucket):
    require(postgres_folder(), "PostgreSQL")
    World(tmp_path)
    writing.write_backup(tmp_path / "first.zip")
    first = contents(tmp_path / "first.zip")
    assert first["tables/studies.answer.jsonl"] and first["secret_key"].decode() == settings.SECRET_KEY
    with running_postgres() as url:

        def there(*arguments, **more):
            run = privsum(tmp_path / "lab", *arguments, DATABASE_URL=url, **bucket, **more)
            assert run.returncode == 0, run.stderr
            return run.stdout

        there("restore", "first.zip")
        there("backup", "second.zip")
        assert contents(tmp_path / "second.zip") == first and not (tmp_path / "lab/files").exists()
        there("import", DEMO, "--name", "more")  # New rows get new ids.
        assert json.loads(there("classify", "-", "--categories", "sorter", "--format", "jsonl", stdin=POLICY))
    for arguments in (("restore", "second.zip"), ("backup", "third.zip")):
        assert privsum(tmp_path / "laptop", *arguments).returncode == 0
    assert contents(tmp_path / "third.zip") == first


def test_a_backup_holds_one_moment_and_holds_up_no_write(transactional_db, tmp_path, monkeypatch):
    copy_rows = writing._copy_rows

    def write():
        Service.objects.create(collection=Collection.objects.create(name="late"), key="late")
        connection.close()

    def with_a_write_in_between(backup, label, model):
        if label == "corpus.service":
            (writer := threading.Thread(target=write)).start()
            writer.join()
        return copy_rows(backup, label, model)

    monkeypatch.setattr(writing, "_copy_rows", with_a_write_in_between)
    rows = writing.write_backup(tmp_path / "a.zip")["rows"]
    assert (rows["corpus.collection"], rows["corpus.service"], Service.objects.count()) == (0, 0, 1)
    assert (tmp_path / "a.zip").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_nothing_is_overwritten_unasked_or_by_a_bad_backup(tmp_path):
    home = tmp_path / "home"

    def datasets():
        with closing(sqlite3.connect(home / "privsum.sqlite3")) as database:
            return [name for (name,) in database.execute("SELECT name FROM corpus_collection ORDER BY id")]

    privsum(home, "import", DEMO, "--name", "early")
    privsum(home, "backup", "a.zip")
    privsum(home, "import", DEMO, "--name", "late")
    whole = (tmp_path / "a.zip").read_bytes()
    (tmp_path / "bad.zip").write_bytes(whole[:5000] + bytes(2000) + whole[7000:])
    manifest = {"format": 1, "privsum": "9.0", "migrations": [["corpus", "9999_future"]]}
    (tmp_path / "new.zip").write_bytes(zip_of({"manifest.json": json.dumps(manifest)}))
    for line, message in {
        "backup a.zip": "a.zip exists",
        "restore a.zip": "has data of its own",
        "restore bad.zip --replace": "bad.zip is damaged",
        "restore new.zip --replace": "newer PrivSum (9.0)",
    }.items():
        assert message in privsum(home, *line.split()).stderr
    assert datasets() == ["early", "late"]
    assert privsum(home, "restore", "a.zip", "--replace").returncode == 0
    assert datasets() == ["early"]
    assert len(contents(next(home.glob("before-restore-*.zip")))["tables/corpus.collection.jsonl"]) == 2
