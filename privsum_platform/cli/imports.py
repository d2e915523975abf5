"""`privsum import`."""

from pathlib import Path

import click

from privsum_platform.startup import open_site
from summarizers.corpora.hints import ALL_ROLES, Hints, pairs_in
from summarizers.corpora.layouts import LAYOUTS
from summarizers.errors import BadInput


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", metavar="DATASET", help="The dataset to make or add to.  [default: PATH's name]")
@click.option(
    "--source", default="", metavar="NAME", help="The source that it corrects or starts.  [default: PATH's name]"
)
@click.option("--as", "layout", type=click.Choice(LAYOUTS), metavar="FORMAT", help=f"One of {', '.join(LAYOUTS)}.")
@click.option("--column", "columns", multiple=True, metavar="ROLE=COLUMN", help=f"Roles: {', '.join(ALL_ROLES)}.")
@click.option("--class", "classes", multiple=True, metavar="VALUE=CLASS", help="What a label means, as in 1=bad.")
@click.option("--categories", is_flag=True, help="Take labels that are no class as categories.")
@click.option("--aligner", type=click.Choice(["locate", "jaccard"]), help="How quotes are matched to sentences.")
@click.option("--credit", default="", help="Who labelled it.")
@click.option("--licence", default="", help="Its licence. Exports repeat this and the credit.")
@click.option("--keep-all", is_flag=True, help="In a history, keep what looks like an error page or a bot wall.")
@click.option("--dry-run", is_flag=True, help="Say what would be added, changed and withdrawn, and store nothing.")
def import_(
    path: Path,
    name: str | None,
    source: str,
    layout: str | None,
    columns: tuple[str, ...],
    classes: tuple[str, ...],
    categories: bool,
    aligner: str | None,
    credit: str,
    licence: str,
    keep_all: bool,
    dry_run: bool,
) -> None:
    """Import documents, a history, a corpus, labels, references or another tool's export, or a model file."""
    if not path.exists():
        raise BadInput(f"{path} does not exist. Check the path.")
    hints = Hints(pairs_in(columns, "--column text=Sentence"), pairs_in(classes, "--class risky=bad"), categories)
    open_site()
    from annotations.datasets.actions import submit_import
    from annotations.inference.actions import submit_model_import
    from annotations.jobs.uploads import Source
    from privsum_platform.cli.jobs import run_with_progress, run_with_snapshot, score_history

    path = path.resolve()
    name = name or (path.name if path.is_dir() else path.stem)
    file: Source = {"name": path.name, "path": str(path)}
    if path.suffix == ".safetensors":
        if dry_run:
            raise BadInput("A model file has no dry run. Leave out --dry-run.")
        run_with_progress(submit_model_import(file, name, inline=True))
        click.echo(f"Imported the model {name}.")
        return
    job = submit_import(
        file,
        name,
        same_as=source,
        layout=layout or "",
        aligner=aligner or "",
        credit=credit,
        licence=licence,
        hints=hints,
        keep_all=keep_all,
        dry_run=dry_run,
        inline=True,
    )
    result = run_with_snapshot(job).result
    if not dry_run:
        score_history(name)
    for problem in result["problems"]:
        click.echo(f"Error: {problem}", err=True)
    if result["problems"]:
        raise click.exceptions.Exit(1)
