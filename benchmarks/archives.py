"""Importing and scoring a real history, against the released import and against reading each version alone."""

import os
import random
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks import changes
from benchmarks.importing import Use, use_of
from benchmarks.measuring import Figure
from benchmarks.policies import data_folder
from benchmarks.running_site import COMMAND, environment
from privsum_platform.startup import open_site
from summarizers.corpora.hints import Hints
from summarizers.corpora.histories.opening import open_history
from summarizers.documents.readers import read_document

RELEASE = "078118ff"
# Importing every version as the release did would take over an hour.
SAMPLED = 200


def run() -> Iterator[Figure]:
    """ARCHIVE=genai-eu measures the smaller one, whose versions share too little for the target of speed."""
    with tempfile.TemporaryDirectory() as folder:
        yield from figures(data_folder("archives") / f"{os.environ.get('ARCHIVE', 'contrib')}.bundle", Path(folder))


def figures(bundle: Path, folder: Path) -> Iterator[Figure]:
    home = folder / "home"
    os.environ.update(PRIVSUM_HOME=str(home), DATABASE_URL="")
    open_site()
    first = imported(bundle, home)
    size = sum(file.stat().st_size for file in home.rglob("*") if file.is_file())
    detail = f"({first.together:,.0f} MB in all)"
    yield Figure(
        f"Importing and scoring {bundle.name}", first.largest, "MB in its largest process", at_most=500, detail=detail
    )
    yield from against_each_alone(bundle, folder, first.seconds, size)
    if bundle.stem == "contrib":
        yield from changes.figures()
    yield Figure("Importing it again", imported(bundle, home).seconds / first.seconds, "times the processor time")


def imported(bundle: Path, home: Path) -> Use:
    return use_of([*COMMAND, "import", bundle], environment(home))


def against_each_alone(bundle: Path, folder: Path, seconds: float, size: int) -> Iterator[Figure]:
    from django.db.models import Sum

    from annotations.corpus.models import PolicyVersion

    versions = PolicyVersion.objects.order_by("pk")
    ids, words = list(versions.values_list("pk", flat=True)), versions.aggregate(sum=Sum("words"))["sum"]
    sample, sampled_words, sampled_bytes, differing = [], 0, 0, 0
    with open_history(bundle, bundle.name, Hints()) as listing:
        for version in versions.filter(pk__in=random.Random(0).sample(ids, SAMPLED)).iterator():
            sample.append(listing.read(version.recording.digest))
            document = read_document(sample[-1], "version.md")
            differing += replace(document, title="") != version.segmentation().document()
            sampled_words, sampled_bytes = sampled_words + version.words, sampled_bytes + len(document.text.encode())
    yield Figure(f"Of {SAMPLED} versions, those that differ when read alone", differing, "", at_most=0)
    ours, theirs = words / seconds, sampled_words / released_seconds(sample, folder)
    detail = f"({ours:,.0f} words a processor second against {theirs:,.0f}; {len(ids):,} versions, {words:,} words)"
    target = 10 if bundle.stem == "contrib" else None
    yield Figure("The whole command, against the released import", ours / theirs, "times as fast", target, None, detail)
    text = sampled_bytes / sampled_words * words
    detail = f"({size / 2**20:,.1f} MB against about {text / 2**20:,.0f} MB)"
    yield Figure("The site, against the versions' plain text", size / text, "times the size", None, 0.5, detail)


def released_seconds(documents: Sequence[bytes], folder: Path) -> float:
    """Return the processor time of the release's command on a folder of these, less its time on one sentence."""
    code, root = folder / "release", Path(__file__).parents[1]
    code.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=root, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=code, check=True)
    variables, seconds = environment(folder / "released-home", PYTHONPATH=str(code)), []
    # The first makes the site and compiles the code.
    for name, contents in {"first": [b"Hello. We sell it."], "one": [b"Hello. We keep it."], "all": documents}.items():
        (folder / name).mkdir()
        for number, data in enumerate(contents):
            (folder / name / f"version-{number}.md").write_bytes(data)
        seconds.append(use_of([*COMMAND, "import", folder / name], variables, code).seconds)
    return seconds[2] - seconds[1]
