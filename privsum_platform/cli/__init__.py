"""Each subcommand is imported only when it is run, so that the light ones start at once."""

import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

from summarizers.errors import BadInput

COMMANDS = {
    "serve": "serve:serve",
    "worker": "worker:worker",
    "summarize": "read:summarize",
    "classify": "read:classify",
    "reread": "reread:reread",
    "import": "imports:import_",
    "watch": "watch:watch",
    "download": "download:download",
    "export": "export:export",
    "prevalence": "trends:prevalence",
    "changes": "trends:changes",
    "compare": "trends:compare",
    "lock": "lock:lock",
    "articles": "articles:articles",
    "train": "train:train",
    "evaluate": "evaluate:evaluate",
    "report": "tables:report",
    "add": "add:add",
    "score": "score:score",
    "ratings": "ratings:ratings",
    "token": "token:token",
    "backup": "backups:backup",
    "restore": "backups:restore",
    "doctor": "doctor:doctor",
    "manage": "manage:manage",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"{__name__}.{COMMANDS[cmd_name]}") if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:
            raise click.ClickException(str(error)) from None
        except Exception as error:
            from annotations.jobs.outages import outage

            if cause := outage(error):
                raise click.ClickException(f"{cause} ({' '.join(str(error).split())})") from None
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="privsum")
def main() -> None:
    """PrivSum, the workbench for privacy-policy research. Start with `privsum serve`."""
    # The work here is many small sums, which a pool of threads slows down, and two workers would fight over it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
