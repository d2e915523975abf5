"""Turning what an experiment's systems chose or wrote into items, in an order that says nothing of who did."""

from collections import defaultdict
from random import Random

from annotations.corpus.queries import segmentations_by_id
from annotations.inference.actions import shipped_model
from annotations.jobs.leases import Lease
from annotations.workbench.actions.projects import Pooled
from annotations.workbench.actions.stocking import store_text
from annotations.workbench.layout import new_items, new_text
from annotations.workbench.models import Item, Project, Task
from summarizers.types import Boundary, Contract, Document
from workers.handlers.workbench.hints import Hints


def handle(lease: Lease) -> None:
    """A service's items come together, and the services in random order, so any part that is done is a fair sample."""
    project = Project.objects.get(pk=lease.job.arguments["project"])
    contracts, random = lease.job.arguments["contracts"], Random(project.seed)
    pool = defaultdict(list)
    for one in sorted(set(map(Pooled._make, lease.job.arguments["pool"]))):
        pool[one.segmentation].append(one)
    hints = Hints(project, shipped_model()) if project.task == Task.OUTPUTS else None
    for place, contract in enumerate(random.sample(contracts, len(contracts))):
        lease.progress(place / len(contracts), "Storing the queue")
        for segmentation in segmentations_by_id(contract):
            own = random.sample(pool[segmentation.pk], len(pool[segmentation.pk]))
            items = new_items(project, segmentation, [one.number for one in own])
            for item in items:
                item.blind, item.priority = True, place + random.random()
            if hints:
                _add_claims(items, [one.claim for one in own], hints)
            # A claim is checked against the whole contract, so its policies are all kept.
            if items or hints:
                with lease.hold():
                    store_text(project, new_text(project, segmentation), items)
    lease.succeed(url=project.get_absolute_url())


def _add_claims(items: list[Item], claims: list[str], hints: Hints) -> None:
    alone = Contract(tuple(Document(claim, boundaries=(Boundary(0, len(claim)),)) for claim in claims))
    for number, (item, claim, cases) in enumerate(zip(items, claims, hints.top(alone) if claims else [], strict=True)):
        item.number, item.claim, item.cases = number, claim, cases
