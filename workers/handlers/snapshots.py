"""The snapshot that follows an import."""

from annotations.datasets.models import Dataset
from annotations.datasets.snapshots import take_snapshot
from annotations.jobs.leases import Lease


def handle(lease: Lease) -> None:
    snapshot = take_snapshot(Dataset.objects.get(pk=lease.job.arguments["dataset"]), lease.progress)
    lease.succeed(url=snapshot.get_absolute_url(), notes=[f"Snapshot: {snapshot.hash}"])
