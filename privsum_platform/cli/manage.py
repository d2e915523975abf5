"""`privsum manage`: Django's own commands, for an installation that has no manage.py."""

import click
from django.core.management import execute_from_command_line

from privsum_platform.startup import open_site


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run a Django command, such as changepassword."""
    open_site()
    execute_from_command_line(["privsum manage", *arguments])
