"""`privsum worker`."""

import click

from privsum_platform.cli.options import device_option
from privsum_platform.startup import open_site
from summarizers.errors import unknown


@click.command()
@click.option("--queues", default="quick,cpu,gpu", show_default=True)
@device_option
@click.option("--parent", type=int, hidden=True)
def worker(queues: str, parent: int | None) -> None:
    """Run jobs for a site that has the same settings."""
    open_site()
    from annotations.jobs.models import QUEUES
    from workers.worker import run_worker

    names = [name.strip() for name in queues.split(",")]
    for name in names:
        if name not in QUEUES:
            raise unknown("queue", name, QUEUES)
    if parent is None:
        click.echo(f"Working on {', '.join(names)}. Ctrl-C stops it.", err=True)
    run_worker(names, parent=parent)
