"""Each job runs on a dataset and on ten times as much, in processes of its own, on SQLite.

Whole policies show what grows with the text. Ten times as many services, each cut down to its labelled passages, show
what grows with their number. Those copies share one vocabulary, or the caches of words, which have a limit, would count
as growth. SERVICES=389 takes all of ToS;DR. PRIVSUM_SCALE_FOLDER keeps the imports for a later run.
"""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.made_campaign import DATASET
from benchmarks.many_services import write_copies, write_part
from benchmarks.measuring import Figure, peak_megabytes
from benchmarks.policies import data_folder
from benchmarks.running_site import COMMAND, environment
from privsum_platform.home import DATABASE_FILE

SERVICES = 15
SCRIPT = (sys.executable, "-m", "benchmarks.made_campaign")
EVALUATION = ("--systems", "tfidf-rf,lead", "--sentences", "6", "--folds", "2", "--out", "report")
TRAINING = (*COMMAND, "train", "tfidf", "--dataset", DATASET, "--name")
# Each job, after any step that only prepares for it.
JOBS = {
    "A snapshot": ((*SCRIPT, "forget_snapshots"), (*SCRIPT, "snapshot")),
    "Training": ((*TRAINING, "limited"),),
    "Evaluating": ((*COMMAND, "evaluate", "--dataset", DATASET, *EVALUATION),),
    "Preparing a project": ((*SCRIPT, "whole_project"),),
    "Reordering its queue": ((*SCRIPT, "labels"), (*SCRIPT, "retraining")),
}
TRAINS = ("Training", "Evaluating")
USUAL_LIMIT = 500_000
# So much growth may fit into memory that the process had freed, and not show in its peak.
UNSEEN_MEGABYTES = 4
# Of 16, which leaves room for PostgreSQL and the web process.
MOST_GIGABYTES = 12


class Cost(NamedTuple):
    megabytes: float
    seconds: float


class Site(NamedTuple):
    home: Path

    def run(self, command: tuple[str, ...], limit: int = USUAL_LIMIT) -> Cost:
        variables = {"PYTHONPATH": str(Path(__file__).parent.parent), "PRIVSUM_TRAINING_SENTENCES": str(limit)}
        before, quiet = _spent(), subprocess.DEVNULL
        with subprocess.Popen(
            command, env=environment(self.home, **variables), cwd=self.home, stdout=quiet, stderr=quiet
        ) as process:
            return Cost(peak_megabytes(process), _spent() - before)

    def size(self) -> tuple[int, int]:
        """Return the numbers of policies and of sentences."""
        with closing(sqlite3.connect(self.home / DATABASE_FILE)) as database:
            return database.execute("SELECT count(*), sum(sentences) FROM corpus_segmentation").fetchone()


def _spent() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run() -> Iterator[Figure]:
    services = int(os.environ.get("SERVICES") or SERVICES)
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(os.environ.get("PRIVSUM_SCALE_FOLDER") or scratch).resolve()
        small, large = (_site(kept, Path(scratch), services, copies, whole=True) for copies in (1, 10))
        costs = yield from _compare("whole policies", small, large)
        unlimited = large.run((*TRAINING, "unlimited")).megabytes - costs["Training"][1].megabytes
        learning = unlimited / (min(USUAL_LIMIT, large.size()[1]) - small.size()[1]) * USUAL_LIMIT
        yield Figure(f"Extrapolated: what learning from {USUAL_LIMIT:,} sentences adds", learning, "MB")
        small, large = (_site(kept, Path(scratch), 10 * services, copies, whole=False) for copies in (1, 10))
        costs = yield from _compare("labelled passages", small, large)
        for name, (once, tenfold) in costs.items():
            each = (max(0, tenfold.megabytes - once.megabytes) + UNSEEN_MEGABYTES) / (large.size()[0] - small.size()[0])
            total = tenfold.megabytes + each * 1e6 + learning * (name in TRAINS)
            detail = f"({each * 1024:.1f} kB for each further policy)"
            title = f"Extrapolated to a million policies: {name.lower()}"
            yield Figure(title, total / 1024, "GB", at_most=MOST_GIGABYTES, detail=detail)


def _site(kept: Path, scratch: Path, services: int, copies: int, *, whole: bool) -> Site:
    name = f"{'whole' if whole else 'passages'}-{services}-{copies}"
    if not (imported := kept / f"imported-{name}").exists():
        part, corpus, home = (scratch / f"{stage}-{name}" for stage in ("part", "corpus", "importing"))
        write_part(data_folder(), part, services, whole=whole)
        write_copies(part, corpus, copies, same_words=not whole)
        home.mkdir()
        Site(home).run((*COMMAND, "import", str(corpus), "--name", DATASET))
        shutil.move(home, imported)
    return Site(shutil.copytree(imported, scratch / name))


def _compare(kind: str, small: Site, large: Site) -> Generator[Figure, None, dict[str, list[Cost]]]:
    """A learner's memory grows up to its limit of sentences, so that limit is set to the size of the smaller site."""
    costs, (policies, sentences) = {}, small.size()
    yield Figure(f"The smaller site of {kind}", policies, "policies", detail=f"({sentences:,} sentences)")
    for name, commands in JOBS.items():
        costs[name] = once, tenfold = [[site.run(one, sentences) for one in commands][-1] for site in (small, large)]
        for unit, target, less, more in zip(("MB", "s"), (1.3, 12), once, tenfold, strict=True):
            what, detail = "memory" if unit == "MB" else "time", f"({less:.1f} {unit}, then {more:.1f})"
            yield Figure(f"{name}, on ten times the {kind}", more / less, f"times the {what}", None, target, detail)
    return costs
