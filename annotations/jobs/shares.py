"""A share is a piece of a running job's work, which another worker does for it. `sharing` hands them out."""

from django.db.models import QuerySet

from annotations.jobs import uploads
from annotations.jobs.models import Job, Status
from annotations.jobs.tasks import Task
from annotations.jobs.uploads import Source


class Share(Task):
    """The `parcel` holds all that it needs. It is wanted only while its parent job has this `lease`."""

    parcel: Source
    lease: str


def withdraw(shares: QuerySet[Job]) -> None:
    """Remove the shares. This waits for any that is writing, and none can write afterwards."""
    for pk, arguments in list(shares.values_list("pk", "arguments")):
        Job.objects.filter(pk=pk).update(status=Status.CANCELLED, lease=None)
        Job.objects.filter(pk=pk).delete()
        uploads.discard(arguments["parcel"])
