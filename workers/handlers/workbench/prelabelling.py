"""A language model labels each item of a project. A stopped job goes on where it was."""

from itertools import islice

from annotations.jobs.leases import Lease
from annotations.workbench import prelabels
from annotations.workbench.actions.prelabelling import store_prelabels
from annotations.workbench.schemes import draft_of
from annotations.workbench.tasks import PrelabelItems
from summarizers.judges.registry import parse_judge
from summarizers.suggesters.base import InContext
from summarizers.suggesters.prompted import Prompted
from workers.handlers.workbench.wordings import wordings_of

STORED_AT_ONCE = 10


def handle(lease: Lease, task: PrelabelItems) -> None:
    project, judge = task.project, parse_judge(task.model).build()
    source = {"model": task.model, "signature": judge.signature, "edition": project.edition}
    # The head of the queue first, since that is where annotators are.
    waiting = list(prelabels.waiting(project, task.model).order_by("priority").values_list("pk", flat=True))
    wordings = {pk: own for pk, *own in wordings_of(project)}
    waiting = [pk for pk in waiting if pk in wordings]
    classes = Prompted(judge, lease.progress).classes(
        [InContext(*wordings[pk]) for pk in waiting], draft_of(project.guide)
    )
    answered = zip(waiting, classes, strict=True)
    while some := dict(islice(answered, STORED_AT_ONCE)):
        with lease.hold():
            store_prelabels(project, some, **source)
    with lease.hold():
        lease.succeed(url=f"{project.get_absolute_url()}prelabels/")
