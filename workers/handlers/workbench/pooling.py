"""Storing a pool as items, in an order that says nothing of the systems behind it."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from annotations.corpus.models import Segmentation
from annotations.inference.actions import shipped_model
from annotations.jobs.leases import Lease
from annotations.workbench.actions.stocking import store_text
from annotations.workbench.layout import new_items, new_text
from annotations.workbench.models import Item, Project, Task
from summarizers.types import Boundary, Contract, Document
from workers.handlers.workbench.hints import Hints


class Pooled(NamedTuple):
    """A sentence to be labelled, by its number. With a `claim`, that is judged, and this is the sentence nearest it."""

    segmentation: int
    number: int
    claim: str = ""


def store_pool(
    lease: Lease, project: Project, pools: Sequence[tuple[Sequence[Segmentation], Sequence[Pooled]]]
) -> None:
    """Each service's contract and what to judge in it. The queue takes them in this order, and shuffles each one's."""
    random = Random(project.seed)
    hints = Hints(project, shipped_model()) if project.task == Task.OUTPUTS else None
    for place, (contract, pool) in enumerate(pools):
        lease.progress(place / len(pools), "Storing the queue")
        for segmentation in contract if pool else ():
            own = [one for one in pool if one.segmentation == segmentation.pk]
            random.shuffle(own)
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
