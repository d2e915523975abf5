"""`privsum backup` and `privsum restore`."""

import os
import shutil
from pathlib import Path
from typing import Any

import click
from django.conf import settings
from django.db import DatabaseError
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

    before = f"before-restore-{timezone.now():%Y%m%d-%H%M%S}"
    with restoring.opened_backup(file) as (opened, manifest):
        if worker := live_workers().first():
            raise BadInput(f"The worker {worker} is running. Stop the site and its workers, and then restore.")
        earlier = None
        if restoring.has_data():
            if not replace:
                raise BadInput("This site has data of its own. Restore into an empty one, or add --replace.")
            write_backup(earlier := settings.PRIVSUM_HOME / f"{before}.zip")
            click.echo(f"What the site held is kept in {earlier}.")
        try:
            restoring.restore(opened, manifest)
        except (DatabaseError, OSError, KeyboardInterrupt) as error:
            cause = " ".join(str(error).split()) or "interrupted"
            way_back = f", or go back by restoring {earlier}" if earlier else ""
            raise BadInput(
                f"The restore stopped part way ({cause}), and the site is incomplete. Restore again{way_back}."
            ) from None
        if earlier:  # Or else they belong to another database that shares this home or bucket.
            restoring.delete_other_files(opened)
        key = opened.read(archive.SECRET_KEY).decode() if archive.SECRET_KEY in opened.namelist() else ""
    if key not in ("", settings.SECRET_KEY) and not os.environ.get("PRIVSUM_SECRET_KEY"):
        shutil.copy(settings.PRIVSUM_HOME / SECRET_KEY_FILE, settings.PRIVSUM_HOME / f"{before}.key")
        (settings.PRIVSUM_HOME / SECRET_KEY_FILE).write_text(key)
    audit.record(BY, f"Restored {file.name}, of {manifest['made']}")
    click.echo(f"Restored {_contents(manifest)}, as of {manifest['made']}.")


def _contents(manifest: dict[str, Any]) -> str:
    return f"{sum(manifest['rows'].values()):,} rows and {manifest['files']:,} files"
