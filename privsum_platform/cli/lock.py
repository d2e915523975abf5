"""`privsum lock`."""

import click

from privsum_platform.startup import open_site


@click.command()
@click.argument("dataset")
@click.option("--share", default=0.2, show_default=True, help="Of the labelled services.")
def lock(dataset: str, share: float) -> None:
    """Set aside a test split that never trains anything. It cannot be undone."""
    open_site()
    from annotations.datasets.actions import submit_lock
    from annotations.datasets.queries import dataset_named
    from privsum_platform.cli.jobs import run_with_snapshot

    run_with_snapshot(submit_lock(dataset_named(dataset), share, inline=True))
