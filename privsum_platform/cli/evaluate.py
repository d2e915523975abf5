"""`privsum evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table

from privsum_platform.cli.options import budget_of, budget_options, device_option
from privsum_platform.cli.output import prepare_folder, replace_file
from privsum_platform.startup import open_site
from summarizers.catalog import parse_systems
from summarizers.errors import unknown
from summarizers.evaluation import tables
from summarizers.evaluation.plan import CORRECTIONS, SPLITS
from summarizers.evaluation.presets import DEFAULT_PRESET, PRESETS
from summarizers.evaluation.results import CURVES, Results


@click.command()
@click.option("--dataset", required=True, metavar="NAME")
@click.option(
    "--preset",
    default=DEFAULT_PRESET,
    show_default=True,
    help=f"One of {', '.join(PRESETS)}. Other options override it.",
)
@click.option("--systems", metavar="A,B", help="Such as lead,tfidf-rf:c=4.")
@budget_options
@click.option("--folds", type=int, help="[default: 5]")
@click.option("--seeds", type=int, help="Runs of each system that draws random numbers.  [default: 1]")
@click.option("--correction", type=click.Choice(CORRECTIONS), help="[default: holm]")
@click.option("--train-on", metavar="NAME", help="Train on this other dataset, in place of cross-validation.")
@click.option(
    "--split", type=click.Choice(SPLITS), help="With test, use the dataset's locked test split.  [default: folds]"
)
@device_option
@click.option("--out", required=True, metavar="DIR", type=click.Path(path_type=Path))
def evaluate(
    dataset: str,
    preset: str,
    systems: str | None,
    sentences: str | None,
    words: str | None,
    ratio: str | None,
    out: Path,
    **given: Any,
) -> None:
    """Compare systems by cross-validation, and write a report."""
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    open_site()
    from annotations.datasets.queries import dataset_named
    from annotations.experiments.actions import launch
    from annotations.inference.queries import trained_names
    from privsum_platform.cli.jobs import run_with_progress

    budget = budget_of(sentences, words, ratio)
    given |= {
        "budgets": budget and (budget,),
        "systems": None if systems is None else tuple(parse_systems(systems, trained_names())),
    }
    plan = replace(PRESETS[preset].plan, **{name: value for name, value in given.items() if value is not None})
    target = dataset_named(dataset)
    prepare_folder(out)
    experiment = launch(target, plan, inline=True)
    run_with_progress(experiment.job)
    experiment.refresh_from_db()
    _remove_earlier_figures(out)
    for file in experiment.files.all():
        replace_file(out / file.name, bytes(file.content))
    _print(Results.from_json(experiment.results_json or {}))
    click.echo(f"The report is {out / 'report.html'}.", err=True)


def _remove_earlier_figures(out: Path) -> None:
    """Only those that the report being replaced drew: anything else in the folder is the user's."""
    try:
        earlier = Results.from_json(json.loads((out / "results.json").read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        return
    for key in [CURVES, *(table.key for table in tables.tables(earlier))]:
        for suffix in ("svg", "pdf"):
            (out / Path(f"{key}.{suffix}").name).unlink(missing_ok=True)


def _print(results: Results) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    console.print(tables.finding(results), soft_wrap=True)
    for table in tables.tables(results):
        grid = Table("System", *table.columns, box=box.SIMPLE_HEAD)
        for line in table.lines:
            grid.add_row(line.system, *map(_spelt, line.cells))
        console.print(f"\n{table.title}. {table.note}", grid, sep="\n")
    console.print(tables.legend(results), soft_wrap=True)
    if published := results.published:
        grid = Table(*published.columns, box=box.SIMPLE_HEAD)
        for row in published.rows:
            grid.add_row(*row)
        console.print(f"\n{published.title}. {published.note}", grid, sep="\n")
        console.print(
            "Departures:", *(f"- {departure}" for departure in published.departures), sep="\n", soft_wrap=True
        )
    for warning in results.warnings:
        click.echo(f"Warning: {warning}", err=True)


def _spelt(cell: tables.Cell | None) -> str:
    return "–" if cell is None else f"{cell.value}{cell.mark} ({cell.interval})" if cell.interval else cell.value
