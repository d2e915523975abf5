"""Starting a command: its signals, and the site's database, which is created and migrated on first use."""

import os
import signal

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from summarizers.errors import BadInput


def open_site() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "privsum_platform.settings")
    try:
        django.setup()
        with FileLock(settings.PRIVSUM_HOME / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False)
    except (ImproperlyConfigured, OperationalError, ProgrammingError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise BadInput(
            f"The database cannot be opened: {cause}. Check DATABASE_URL; PostgreSQL also needs the postgres extra."
        ) from None
    except DatabaseError as error:
        if type(error) is not DatabaseError:
            raise
        raise BadInput(f"The database is damaged: {error}. Restore a backup into a new PRIVSUM_HOME.") from None


def interrupt_on_every_stop_signal() -> None:
    """Take `kill` and a closed terminal as Ctrl-C. Under nohup, a closed terminal stays ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
