import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.policies import data_folder
from benchmarks.running_site import COMMAND, environment
from privsum_platform.startup import open_site
from summarizers.types import Example


def imported(*names: str) -> list[list[Example]]:
    """Import each corpus as a user would, and return its services. A name may end in a colon and a layout."""
    with tempfile.TemporaryDirectory() as home:
        for name in names:
            folder, _, layout = name.partition(":")
            command = [*COMMAND, "import", str(data_folder(folder)), "--name", name, *["--as", layout] * bool(layout)]
            subprocess.run(command, env=environment(Path(home)), capture_output=True, check=True)
        os.environ.update(PRIVSUM_HOME=home, DATABASE_URL="")
        open_site()
        from annotations.datasets.models import Snapshot
        from annotations.datasets.snapshots import example_of, frozen_contracts

        snapshots = [Snapshot.objects.get(dataset__collection__name=name) for name in names]
        # A corpus of categories labels no sentence.
        return [
            list(map(example_of, frozen_contracts(one) or one.contracts.order_by("service__key"))) for one in snapshots
        ]
