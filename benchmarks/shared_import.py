"""Two workers against one, at importing an upload on PostgreSQL. It measures wall time, so it needs a quiet machine."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.importing import write_corpus, write_history
from benchmarks.measuring import Figure
from benchmarks.running_lab import Lab, running_lab, wait_for

SERVICES, PARAGRAPHS, POLICIES = 1000, 80, 200


def run() -> Iterator[Figure]:
    if len(psutil.Process().cpu_affinity()) < 2:
        sys.exit("This benchmark needs two cores.")
    with tempfile.TemporaryDirectory() as folder:
        warm_up = zipped(write_corpus(Path(folder, "warm-up"), 40, PARAGRAPHS))
        uploads = {
            "a corpus": zipped(write_corpus(Path(folder, "corpus"), SERVICES, PARAGRAPHS)),
            "a history": zipped(write_history(Path(folder, "history"), POLICIES)),
        }
        results = []
        for workers in (1, 2):
            # Each has a new site, so that the second gains nothing from the first.
            with tempfile.TemporaryDirectory() as home, running_lab(Path(home), OMP_NUM_THREADS="1") as lab:
                lab.have_workers(workers)
                imported(lab, warm_up, "warm-up")  # A worker loads its readers at its first import.
                results.append([imported(lab, path, path.stem) for path in uploads.values()])
    for what, (alone, first), (together, second) in zip(uploads, *results, strict=True):
        name, detail = f"Two workers against one, importing {what}", f"({together:.1f} s against {alone:.1f} s)"
        yield Figure(name, alone / together, "times as fast", at_least=1.7, detail=detail)
        yield Figure("Their reports are equal", first == second, "", at_least=1)


def zipped(folder: Path) -> Path:
    return Path(shutil.make_archive(str(folder), "zip", folder))


def imported(lab: Lab, path: Path, name: str) -> tuple[float, Any]:
    """Return its seconds from being queued to being published, and its report. What follows it is cancelled."""
    with path.open("rb") as file:
        job = lab.api("POST", "datasets/", data={"name": name}, files={"file": file})["id"]
    took = "SELECT extract(epoch FROM finished - created) FROM jobs_job WHERE id = %s AND finished IS NOT NULL"
    [(seconds,)] = wait_for(lambda: lab.sql(took, job), 3600)
    lab.sql("UPDATE jobs_job SET status = 'cancelled', lease = NULL, finished = now() WHERE finished IS NULL")
    time.sleep(2)  # A cancelled job stops at its next step.
    [(report,)] = lab.sql("SELECT report FROM datasets_import WHERE job_id = %s", job)
    return float(seconds), report
