"""Run the named benchmarks, or all. Each has a process of its own, and saves its result in benchmarks/results/."""

import json
import os
import platform
import subprocess
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

NAMES = (
    "baselines",
    "reading",
    "scoring",
    "bertscore",
    "faithfulness",
    "splitting",
    "quality",
    "lines",
    "languages",
    "summary",
    "scaling",
    "diffing",
    "archives",
    "importing",
    "prevalence",
    "searching",
    "site",
    "encoding",
    "matching",
    "signals",
    "workbench",
    "paging",
    "replay",
    "own-cases",
    "ratings",
    "powered",
    "exporting",
    "crowd",
    "two_workers",
    "shared_import",
    "flat",
    "scale",
    "preset",
)


def run_one(name: str) -> bool:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the privsum command does.
    print(f"\n{name}", flush=True)
    figures = []
    for figure in import_module(f"benchmarks.{name.replace('-', '_')}").run():
        print(f"  {figure}", flush=True)
        figures.append(figure)
    folder = Path(__file__).with_name("results")
    folder.mkdir(exist_ok=True)
    machine = {"cores": os.cpu_count(), "machine": platform.machine(), "python": platform.python_version()}
    (folder / f"{name}.json").write_text(json.dumps({**machine, "figures": list(map(asdict, figures))}, indent=1))
    return all(figure.met for figure in figures)


def main(names: list[str]) -> bool:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
    if len(names) == 1:
        return run_one(names[0])
    statuses = [subprocess.run([sys.executable, "-m", "benchmarks", name]).returncode for name in names or NAMES]
    return not any(statuses)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
