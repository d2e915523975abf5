"""Importing and then scoring ten times the data, as a corpus and as a history. The snapshot is left out."""

import csv
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.measuring import Figure
from benchmarks.policies import policy_of_words
from benchmarks.running_site import COMMAND, environment

SERVICES, POLICIES, VERSIONS = 600, 50, 20
# Starting up varies by a second, which would move a short run's ratio by a third.
RUNS = 3
IMPORT = """
import sys
from privsum_platform.startup import open_site
open_site()
from annotations.datasets.actions import submit_import
from privsum_platform.running import run_to_end
for folder in sys.argv[1:]:
    run_to_end(submit_import({"name": "made", "path": folder}, "made", inline=True))
"""


class Use(NamedTuple):
    """These are a command's processor seconds, and its peaks in MB: `own`, of its `largest` process, and of all."""

    seconds: float
    own: float
    largest: float
    together: float


def use_of(command: Sequence[object], variables: Mapping[str, str], folder: Path | None = None) -> Use:
    before, own, largest, together = _children_seconds(), 0, 0, 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), env=variables, cwd=folder, stdout=quiet, stderr=quiet) as process:
        parent = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [one.memory_info().rss for one in [parent, *parent.children(recursive=True)]]
                own, largest, together = max(own, sizes[0]), max(largest, *sizes), max(together, sum(sizes))
            time.sleep(0.25)
    if process.returncode:
        raise RuntimeError(f"{process.args!r} failed")
    return Use(_children_seconds() - before, own / 2**20, largest / 2**20, together / 2**20)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@cache
def _paragraphs() -> list[str]:
    lines = policy_of_words(400_000).split("\n")
    return [line for line in lines if 30 <= len(line.split()) <= 120 and line[0].isalpha() and " the " in line]


def _paragraph(draw: random.Random) -> str:
    """It is a real one, numbered so that no two policies share it."""
    return f"Under rule {draw.getrandbits(32)}, this holds. {draw.choice(_paragraphs())}"


def write_corpus(folder: Path, services: int, paragraphs: int = 4) -> Path:
    """Each service has one policy and three points. The points come in no order."""
    draw, rows = random.Random(0), []
    for number in range(services):
        own = [_paragraph(draw) for _ in range(paragraphs)]
        (service := folder / "documents" / f"service-{number}").mkdir(parents=True)
        (service / "terms.txt").write_text("\n\n".join(own), encoding="utf-8")
        rows += [(service.name, one[:200], "bad", f"case-{draw.randrange(50)}") for one in own[:3]]
    draw.shuffle(rows)
    with (folder / "points.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("service", "quote", "classification", "case"), *rows])
    return folder


def write_history(folder: Path, policies: int) -> Path:
    """A policy has 60 paragraphs, and each version replaces two."""
    draw = random.Random(0)
    for number in range(policies):
        own = [_paragraph(draw) for _ in range(60)]
        (policy := folder / f"service-{number}" / "Terms").mkdir(parents=True)
        for day in range(1, VERSIONS + 1):
            for at in draw.sample(range(len(own)), 2):
                own[at] = _paragraph(draw)
            (policy / f"2024-01-{day:02}.md").write_text("\n\n".join(own), encoding="utf-8")
    return folder


def run() -> Iterator[Figure]:
    yield from scaled("a corpus", write_corpus, SERVICES)
    yield from scaled("a history", write_history, POLICIES)


def scaled(what: str, write: Callable[[Path, int], Path], policies: int) -> Iterator[Figure]:
    sizes = (1, policies, 10 * policies)
    uses: dict[str, dict[int, list[Use]]] = defaultdict(lambda: {size: [] for size in sizes})
    with tempfile.TemporaryDirectory() as folder:
        home, empty = Path(folder, "home"), Path(folder, "empty")
        use_of([sys.executable, "-c", IMPORT], environment(empty))
        sources = {size: write(Path(folder, f"of-{size}"), size) for size in sizes}
        for size in sizes * RUNS:
            shutil.copytree(empty, home)
            uses["Importing"][size].append(use_of([sys.executable, "-c", IMPORT, sources[size]], environment(home)))
            uses["Scoring and counting"][size].append(
                use_of([*COMMAND, "prevalence", "--dataset", "made"], environment(home))
            )
            shutil.rmtree(home)
    for job, own in uses.items():
        medians = (Use._make(map(median, zip(*runs, strict=True))) for runs in own.values())
        yield from ratios(f"{job} {what} of {10 * policies:,} policies, against {policies:,}", *medians)


def ratios(name: str, start: Use, small: Use, large: Use) -> Iterator[Figure]:
    """The time for one policy is taken off both, since starting would flatter the larger."""
    short, long = small.seconds - start.seconds, large.seconds - start.seconds
    yield Figure(name, long / short, "times the time", at_most=12, detail=f"({long:.1f} s against {short:.1f} s)")
    for whose, less, more in (("its own process", small.own, large.own), ("all", small.together, large.together)):
        detail = f"({more:.0f} MB against {less:.0f} MB)"
        yield Figure(name, more / less, f"times the memory, in {whose}", at_most=1.3, detail=detail)
