"""The files that an experiment leaves: the report as HTML, its figures as JSON, CSV and LaTeX, and the plots."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from annotations.datasets.models import FrozenContract
from annotations.experiments.models import Experiment
from annotations.experiments.queries import service_values
from summarizers.evaluation import tables
from summarizers.evaluation.latex import to_latex
from summarizers.evaluation.results import CURVES, MEASURES, Results
from summarizers.metrics.classification import Confusion
from summarizers.text.tables import write_csv

DOWNLOADS = {"report.html": "HTML", "results.json": "JSON", "scores.csv": "CSV", "tables.tex": "LaTeX"}


def report_context(experiment: Experiment, results: Results, figures: Mapping[str, str]) -> dict[str, Any]:
    """`figures` gives the address of each plot, by its file name."""
    return {
        "experiment": experiment,
        "results": results,
        "tables": [(table, figures.get(f"{table.key}.svg")) for table in tables.tables(results)],
        "families": tables.families(results),
        "curves": figures.get(f"{CURVES}.svg"),
        "legend": tables.legend(results),
    }


def report_files(experiment: Experiment, results: Results, figures: Mapping[str, bytes]) -> dict[str, bytes]:
    embedded = {name: f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}" for name, data in figures.items()}
    stylesheet = Path(str(finders.find("privsum.css"))).read_text(encoding="utf-8")
    context = report_context(experiment, results, embedded) | {"stylesheet": stylesheet, "standalone": True}
    described = results.to_json() | {
        "dataset": str(experiment.dataset),
        "plan": experiment.plan_json,
        "left_out": experiment.left_out,
    }
    return {
        "report.html": render_to_string("experiments/standalone.html", context).encode(),
        "results.json": json.dumps(described, indent=1, ensure_ascii=False, allow_nan=False).encode(),
        "scores.csv": write_csv(_score_rows(experiment)),
        "tables.tex": to_latex(results, str(experiment.dataset)).encode(),
        **figures,
    }


def _score_rows(experiment: Experiment) -> Iterator[Sequence[object]]:
    yield ["service", "name", "fold", "system", "budget", "seed", *MEASURES, *Confusion._fields]
    contracts = {
        contract.pk: contract
        for contract in FrozenContract.objects.filter(snapshot=experiment.snapshot).select_related("service")
    }
    found = experiment.outcomes.values_list(
        "contract", "summary__system", "summary__budget", "summary__seed", "confusion", "values"
    )
    for pk, system, budget, seed, confusion, values in sorted(
        found, key=lambda row: (contracts[row[0]].service.key, *row[1:4])
    ):
        contract, scores = contracts[pk], service_values(confusion, values)
        yield [
            contract.service.key,
            contract.service.name,
            experiment.folds[contract.service.key],
            system,
            budget,
            seed,
            *map(scores.get, MEASURES),
            *(confusion or [None] * len(Confusion._fields)),
        ]
