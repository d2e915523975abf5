"""`privsum train`."""

from pathlib import Path

import click

from privsum_platform.cli.options import device_option
from privsum_platform.cli.output import prepare_folder, replace_file
from privsum_platform.startup import open_site


@click.command()
@click.argument("method")
@click.option("--dataset", required=True, metavar="NAME")
@click.option("--name", default="", metavar="MODEL", help="What to call it in --system and --systems.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**31), show_default=True)
@click.option(
    "--own-lines", is_flag=True, help="For ToS;DR's cases, show PrivSum's lines and not the dataset's titles."
)
@device_option
@click.option("--out", type=click.Path(path_type=Path, dir_okay=False), help="Also write the model to this file.")
def train(method: str, dataset: str, name: str, seed: int, own_lines: bool, out: Path | None) -> None:
    """Train a risk model on a dataset, apart from any locked test split."""
    open_site()
    from annotations.datasets.queries import dataset_named
    from annotations.inference.actions import submit_training
    from annotations.inference.models import RiskModel
    from privsum_platform.cli.jobs import run_with_progress

    if out:
        prepare_folder(out.parent)
    job = run_with_progress(
        submit_training(method, dataset_named(dataset), name, seed=seed, own_lines=own_lines, inline=True)
    )
    model = RiskModel.objects.get(pk=job.result["model"])
    if out:
        with model.file.open("rb") as file:
            replace_file(out, file.read())
    card = model.card
    click.echo(
        f"Trained {model.name} on {len(card.services):,} services and {card.sentences:,} sentences of {card.dataset}."
    )
    click.echo(f"Snapshot: {card.snapshot}\nUse it with: privsum summarize --system {model.name} FILE")
