"""`privsum score`."""

import json
from pathlib import Path

import click

from summarizers.io.sources import single_file
from summarizers.metrics.pairs import read_items
from summarizers.metrics.registry import FURTHER, parse_metrics


@click.command()
@click.option("--candidates", required=True, type=click.Path(path_type=Path), metavar="FILE")
@click.option(
    "--references",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Repeat it for several references. Each metric takes the best.",
)
@click.option("--sources", type=click.Path(path_type=Path), metavar="FILE", help="The texts that were summarised.")
@click.option("--no-stem", is_flag=True, help="Match whole words in ROUGE.")
@click.option("--metrics", metavar="A,B", default="", help=f"Further metrics: {', '.join(FURTHER)} or your own.")
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", show_default=True)
def score(
    candidates: Path, references: tuple[Path, ...], sources: Path | None, no_stem: bool, metrics: str, output: str
) -> None:
    """Score a file of texts against their references or sources.

    Each file has a text on each line, or is JSON Lines of {"id", "text"}.
    """
    pairs = read_items(
        single_file(candidates), list(map(single_file, references)), single_file(sources) if sources else None
    )
    from privsum_platform.site_encoders import open_site_for_encoders
    from summarizers.metrics.scoring import score_pairs

    open_site_for_encoders(metrics)
    scores = score_pairs(pairs, parse_metrics(metrics), stemmed=not no_stem)
    for warning in scores["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
    if output == "json":
        click.echo(json.dumps(scores, ensure_ascii=False))
        return
    mean, heading = scores["mean"], f"Mean of {len(scores['items']):,}"
    click.echo(f"{heading:<16}{'Precision':>12}{'Recall':>12}{'F1 or score':>12}")
    for name, value in mean.items():
        figures = "".join(f"{one:>12.5f}" for one in (value.values() if isinstance(value, dict) else [value]))
        click.echo(f"{name:<16}{figures:>36}")
    click.echo(scores["signature"])
