from functools import partial

from annotations.datasets import policy_groups, service_groups
from annotations.datasets.tasks import ImportServices, ImportVersions
from annotations.jobs.leases import Lease
from annotations.jobs.sharing import do_share
from workers.sandbox import sandbox


def services(lease: Lease, task: ImportServices) -> None:
    do_share(lease, task, partial(service_groups.import_parcel, sandbox.read_file, lease.progress))


def versions(lease: Lease, task: ImportVersions) -> None:
    do_share(lease, task, partial(policy_groups.import_parcel, sandbox.read_version, lease.progress))
