"""This module runs experiments and analyses ratings, which both give a report."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from privsum.notebooks import allow_database, framed, warn
from summarizers.errors import BadInput
from summarizers.evaluation.presentation import Presentation
from summarizers.evaluation.presets import DEFAULT_PRESET, preset_plan
from summarizers.systems.budget import budget_of

File = str | PathLike[str]


@dataclass(frozen=True)
class Report:
    """`finding` is the headline. `files` are those that the command writes, such as `tables.tex`, by name."""

    finding: str
    files: Mapping[str, bytes] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(self.files["results.json"])

    def _repr_html_(self) -> str:
        return framed(self.files["report.html"].decode())


def evaluate(
    dataset: str,
    *,
    preset: str = DEFAULT_PRESET,
    systems: str | Sequence[str] | None = None,
    sentences: int | None = None,
    words: int | None = None,
    ratio: float | str | None = None,
    folds: int | None = None,
    seeds: int | None = None,
    correction: str | None = None,
    train_on: str | None = None,
    split: str | None = None,
    sample: int | None = None,
    against: str | None = None,
    categories: str | None = None,
    encoder: str = "",
    matcher: str = "",
    metrics: str | Sequence[str] | None = None,
    unit: str | None = None,
    main_metric: str | None = None,
    main_reference: str | None = None,
    main_system: str | None = None,
    display_names: Mapping[str, str] | None = None,
) -> Report:
    """Compare systems on an imported dataset, in this process. The experiment also appears on the site."""
    from privsum_platform.startup import open_site

    plan = preset_plan(preset)
    allow_database()
    open_site()
    from annotations.datasets.queries import dataset_named
    from annotations.experiments.actions import launch
    from annotations.inference.queries import stored_systems
    from privsum_platform.running import run_to_end
    from summarizers.evaluation.headline import finding
    from summarizers.evaluation.results import Results

    plan = plan.with_options(
        stored_systems(),
        systems=_joined(systems),
        budget=budget_of(sentences, words, ratio),
        metrics=_joined(metrics),
        encoder=encoder,
        matcher=matcher,
        folds=folds,
        seeds=seeds,
        correction=correction,
        train_on=train_on,
        split=split,
        sample=sample,
        against=against,
        categories=categories,
        unit=unit,
        main_metric=main_metric,
        main_reference=main_reference,
        main_system=main_system,
    )
    presentation = Presentation().naming(display_names or {}, plan.row_names)
    experiment = launch(dataset_named(dataset), plan, presentation=presentation, inline=True)
    run_to_end(experiment.job)
    experiment.refresh_from_db()
    results = Results.from_json(experiment.results_json or {})
    warn(results.warnings)
    return Report(finding(results), {file.name: b"".join(file.chunks()) for file in experiment.files.all()})


def analyse_ratings(
    ratings: File | Iterable[Mapping[str, Any]],
    *,
    scale: str | None = None,
    codebook: File | None = None,
    judge: Any = None,
) -> Report:
    """Analyse a CSV or xlsx file, a pandas table or a list of rows: rater, document, system, question and score."""
    from annotations.reports import stylesheet
    from summarizers.ratings.analysis import analyse
    from summarizers.ratings.files import rating_files
    from summarizers.ratings.loading import load_judge, load_sheet
    from summarizers.ratings.report import ratings_report

    source = _file_or_csv(ratings)
    sheet = load_sheet(source, scale, Path(codebook) if codebook else None, partial(print, file=sys.stderr))
    results = analyse(sheet, None if judge is None else load_judge(_file_or_csv(judge), sheet))
    report = ratings_report(results, f"Ratings in {source.name}" if isinstance(source, Path) else "Ratings")
    warn(report.warnings)
    return Report(report.finding, rating_files(sheet, results, report, stylesheet()))


def _joined(names: str | Sequence[str] | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)


def _file_or_csv(table: Any) -> Path | bytes:
    from summarizers.io.tables import write_csv

    if isinstance(table, str | PathLike):
        return Path(table)
    rows = table.to_dict("records") if hasattr(table, "itertuples") else list(table)
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise BadInput("The ratings are a file's name, a pandas table, or a list with a dictionary for each rating.")
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return write_csv([columns, *([_cell(row.get(name)) for name in columns] for row in rows)])


def _cell(value: object) -> object:
    return None if str(value) in ("nan", "<NA>") else value
