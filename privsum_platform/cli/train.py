"""`privsum train`."""

from pathlib import Path

import click

from privsum_platform.cli.options import device_option
from privsum_platform.cli.output import prepare_folder, replace_file
from privsum_platform.startup import open_site
from summarizers.reports.model import Estimate
from summarizers.systems.categories.card import PracticeCard
from summarizers.systems.registry import MATCHING, PRETRAINING, REWRITER, RISK_MODELS


@click.command()
@click.argument("method")
@click.option("--dataset", required=True, metavar="NAME", help="For privbert-summ, a set of articles.")
@click.option("--name", default="", metavar="MODEL", help="What to call it in --system and --systems.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**31), show_default=True)
@click.option(
    "--own-lines", is_flag=True, help="For ToS;DR's cases, show PrivSum's lines and not the dataset's titles."
)
@click.option("--cases-from", metavar="NAME", help="With --own-lines, a second dataset that teaches only the cases.")
@device_option
@click.option("--out", type=click.Path(path_type=Path, dir_okay=False), help="Also write the model to this file.")
def train(
    method: str, dataset: str, name: str, seed: int, own_lines: bool, cases_from: str | None, out: Path | None
) -> None:
    """Train a risk model, classifier, matcher or rewriter, or pre-train an encoder. A locked test split is left out."""
    open_site()
    from annotations.articles.queries import articles_named
    from annotations.datasets.queries import dataset_named
    from annotations.inference.actions import submit_matcher_training, submit_training
    from annotations.inference.models import PracticeModel, RiskModel
    from privsum_platform.cli.jobs import run_with_progress

    if out:
        prepare_folder(out.parent)
    bare = method.partition(":")[0].strip().lower()
    if bare == MATCHING.name:
        job = submit_matcher_training(method, articles_named(dataset), name, seed=seed, inline=True)
    else:
        other = dataset_named(cases_from) if cases_from else None
        job = submit_training(
            method, dataset_named(dataset), name, seed=seed, own_lines=own_lines, cases_from=other, inline=True
        )
    result = run_with_progress(job).result
    number = result["model"]
    for note in result["notes"]:
        click.echo(f"Warning: {note}", err=True)
    model = RiskModel.objects.get(pk=number) if bare in RISK_MODELS else PracticeModel.objects.get(pk=number)
    if out:
        with model.file.open("rb") as file:
            replace_file(out, file.read())
    card = model.card
    if isinstance(card, PracticeCard):
        _describe(model.name, card)
        return
    click.echo(
        f"Trained {model.name} on {len(card.services):,} services and {card.sentences:,} sentences of {card.dataset}."
    )
    click.echo(f"Snapshot: {card.snapshot}\nUse it with: privsum summarize --system {model.name} FILE")


def _describe(name: str, card: PracticeCard) -> None:
    click.echo(f"Trained {name} on {card.dataset}: {card.trained_on}.")
    if card.figures:
        click.echo(f"On {card.measured_on}.")
    for figure in card.figures:
        ends = Estimate(figure.value, figure.ci, ".3f").ends
        interval = f" ({' to '.join(ends)})" if ends else ""
        click.echo(f"  {figure.name:<28}{figure.value:>6.3f}{interval}")
    if card.method == PRETRAINING.name:
        click.echo(f"Use it as any encoder, such as: privsum train privbert-class:encoder={name} --dataset NAME")
        return
    system = name if card.method == REWRITER else f"{MATCHING.name}:matcher={name}"
    use = f"classify --categories {name}" if card.categories else f"summarize --system {system}"
    click.echo(f"Use it with: privsum {use} FILE")
