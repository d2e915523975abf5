"""`privsum doctor`."""

import click

from privsum_platform.checkup import CHECKS, NEED_THE_DATABASE
from privsum_platform.cli.options import device_option
from summarizers.errors import BadInput

COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}


@click.command()
@device_option
def doctor() -> None:
    """Check the database, broker, workers, storage, devices and WordNet, and say how to mend each."""
    failed = set()
    for name, (check, is_vital) in CHECKS.items():
        try:
            if "Database" in failed and name in NEED_THE_DATABASE:
                verdict, found = "skipped", "It needs the database."
            else:
                verdict, found = "ok", check()
        except BadInput as problem:
            verdict, found = "failed" if is_vital else "warning", str(problem)
        failed |= {name} if verdict == "failed" else set()
        click.echo(f"{name:<9}{click.style(f'{verdict:<8}', fg=COLOURS[verdict])} {found}")
    if failed:
        raise click.exceptions.Exit(1)
