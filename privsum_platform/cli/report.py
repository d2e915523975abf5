"""This module delivers an experiment's report as files, and prints any report."""

import json
import shutil
import sys
from pathlib import Path

import click

from privsum_platform.cli.output import replace_file
from summarizers.evaluation.report import experiment_report
from summarizers.evaluation.results import Results
from summarizers.reports.model import Report
from summarizers.reports.text import to_text


def deliver_report(number: int, out: Path, *, printed: bool = True) -> None:
    from annotations.experiments.models import Experiment

    experiment = Experiment.objects.get(pk=number)
    _remove_earlier_figures(out)
    for file in experiment.files.all():
        replace_file(out / file.name, file.chunks())
    report = experiment_report(Results.from_json(experiment.results_json or {}))
    if printed:
        print_report(report)
        print_warnings(report)
    click.echo(f"The report of experiment {number} is {out / 'report.html'}.", err=True)


def _remove_earlier_figures(out: Path) -> None:
    """Only the plots of the report being replaced are removed. Anything else in the folder is the user's."""
    try:
        earlier = Results.from_json(json.loads((out / "results.json").read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        return
    if earlier.budgets:
        (out / "summaries.jsonl").unlink(missing_ok=True)
    for plot in experiment_report(earlier).plots:
        for suffix in ("svg", "pdf"):
            (out / Path(f"{plot.key}.{suffix}").name).unlink(missing_ok=True)


def print_report(report: Report) -> None:
    click.echo(to_text(report, shutil.get_terminal_size().columns if sys.stdout.isatty() else None))


def print_warnings(report: Report) -> None:
    for warning in report.warnings:
        click.echo(f"Warning: {warning}", err=True)
