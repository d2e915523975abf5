"""Importing a real history, against reading and storing each of its versions alone."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.measuring import Figure, peak_megabytes
from benchmarks.policies import data_folder
from benchmarks.running_site import COMMAND, environment
from privsum_platform.startup import open_site
from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.opening import open_history
from summarizers.documents.readers import read_document

# Reading every version alone would take too long.
SAMPLED = 100


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run() -> Iterator[Figure]:
    """ARCHIVE=contrib measures the larger one."""
    bundle = data_folder("archives") / f"{os.environ.get('ARCHIVE', 'genai-eu')}.bundle"
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PRIVSUM_HOME=home, DATABASE_URL="")
        open_site()
        megabytes, first = imported(bundle, Path(home))
        size = sum(file.stat().st_size for file in Path(home).rglob("*") if file.is_file())
        yield Figure(f"Importing {bundle.name}, with its snapshot", megabytes, "MB in all its processes")
        yield from against_each_alone(bundle, first, size)
        yield Figure("Importing it again", imported(bundle, Path(home))[1] / first, "times the processor time")


def imported(bundle: Path, home: Path) -> tuple[float, float]:
    """Return the peak of memory and the processor time."""
    before, command = children_seconds(), [*COMMAND, "import", str(bundle)]
    with subprocess.Popen(
        command, env=environment(home), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        return peak_megabytes(process), children_seconds() - before


def against_each_alone(bundle: Path, seconds: float, size: int) -> Iterator[Figure]:
    from django.db.models import Sum

    from annotations.corpus.models import PolicyVersion

    versions = PolicyVersion.objects.order_by("pk")
    ids, words = list(versions.values_list("pk", flat=True)), versions.aggregate(sum=Sum("words"))["sum"]
    alone, sampled_words, sampled_bytes, differing = 0.0, 0, 0, 0
    read_document(b"Warm up. Then wait.", "warm-up.md")
    with open_history(bundle, bundle.name, Hints()) as listing:
        for pk in (sample := ids[:: max(1, len(ids) // SAMPLED)]):
            version = versions.get(pk=pk)
            data, start = listing.read(version.recording.digest), time.process_time()
            document = read_document(data, "version.md")
            alone += time.process_time() - start
            differing += replace(document, title="") != version.segmentation().document()
            sampled_words, sampled_bytes = sampled_words + version.words, sampled_bytes + len(document.text.encode())
    ours, theirs, text = words / seconds, sampled_words / alone, sampled_bytes / sampled_words * words
    detail = f"({ours:,.0f} words a second of processor time against {theirs:,.0f}, {len(ids):,} versions)"
    yield Figure(
        "The whole import, against only reading each version alone", ours / theirs, "times as fast", detail=detail
    )
    yield Figure(f"Of {len(sample)} versions, those that differ when read alone", differing, "", at_most=0)
    detail = f"({size / 2**20:,.1f} MB against about {text / 2**20:,.0f} MB)"
    yield Figure(
        "The site, against the versions' plain text", size / text, "times the size", at_most=0.5, detail=detail
    )
