"""`privsum backup` and `privsum restore`."""

import os
from pathlib import Path
from typing import Any

import click
from django.conf import settings
from django.utils import timezone

from privsum_platform.home import SECRET_KEY_FILE
from privsum_platform.startup import open_site
from summarizers.errors import BadInput

FILE = click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
BY = "(command line)"


@click.command()
@FILE
@click.option("--replace", is_flag=True, help="Overwrite FILE if it exists.")
def backup(file: Path, replace: bool) -> None:
    """Write the database and the stored files to one zip. The site may be running."""
    if file.exists() and not replace:
        raise BadInput(f"{file} exists. Name another file, or add --replace.")
    open_site()
    from annotations.operations import audit
    from annotations.operations.backups.writing import write_backup

    click.echo(f"Wrote {_contents(write_backup(file))} to {file}.")
    audit.record(BY, f"Backed up to {file.name}")


@click.command()
@FILE
@click.option("--replace", is_flag=True, help="Replace the site's own data, after backing that up.")
def restore(file: Path, replace: bool) -> None:
    """Make this site what a backup holds. The backup may come from the other kind of database."""
    open_site()
    from annotations.jobs.queries import live_workers
    from annotations.operations import audit
    from annotations.operations.backups import archive, restoring
    from annotations.operations.backups.writing import write_backup

    with restoring.opened_backup(file) as (opened, manifest):
        if worker := live_workers().first():
            raise BadInput(f"The worker {worker} is running. Stop the site and its workers, and then restore.")
        if restoring.has_data():
            if not replace:
                raise BadInput("This site has data of its own. Restore into an empty one, or add --replace.")
            write_backup(earlier := settings.PRIVSUM_HOME / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip")
            click.echo(f"What the site held is kept in {earlier}.")
        restoring.restore(opened, manifest)
        key = opened.read(archive.SECRET_KEY).decode() if archive.SECRET_KEY in opened.namelist() else ""
    if key and not os.environ.get("PRIVSUM_SECRET_KEY"):
        (settings.PRIVSUM_HOME / SECRET_KEY_FILE).write_text(key)
    audit.record(BY, f"Restored {file.name}, of {manifest['made']}")
    click.echo(f"Restored {_contents(manifest)}, as of {manifest['made']}.")


def _contents(manifest: dict[str, Any]) -> str:
    return f"{sum(manifest['rows'].values()):,} rows and {manifest['files']:,} files"
