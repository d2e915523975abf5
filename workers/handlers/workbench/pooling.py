"""A pool is stored as items, in an order that says nothing of the systems behind it."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from annotations.corpus.queries import segmentations_by_id
from annotations.inference.actions import shipped_model
from annotations.jobs.leases import Lease
from annotations.workbench.actions.create_items import store_text
from annotations.workbench.layout import new_items, new_text
from annotations.workbench.models import Item, Project, Task
from summarizers.systems.external.written import nearest_sentences
from summarizers.types import Boundary, Contract, Document
from workers.handlers.workbench.hints import TOP_CASES, Hints


class Pooled(NamedTuple):
    """A pooled sentence is named by its number. With a `claim`, that is judged, and this is the sentence nearest it.

    A claim that is near nothing is `unplaced`, and is kept with the first sentence.
    """

    segmentation: int
    number: int
    claim: str = ""
    unplaced: bool = False


def store_pool(lease: Lease, project: Project, pools: Sequence[tuple[Sequence[int], Sequence[Pooled]]]) -> None:
    """`pools` has the ids of each service's segmentations, and what to judge in them. The queue keeps this order, and
    shuffles within each.
    """
    random = Random(project.seed)
    hints = Hints(project, shipped_model()) if project.task == Task.OUTPUTS else None
    for place, (contract, pool) in enumerate(pools):
        lease.progress(place / len(pools), "Storing the queue")
        for segmentation in segmentations_by_id(contract) if pool else ():
            own = [one for one in pool if one.segmentation == segmentation.pk]
            random.shuffle(own)
            items = new_items(project, segmentation, [one.number for one in own])
            for item in items:
                item.blind, item.priority = True, place + random.random()
            if hints and own:
                _add_claims(items, own, hints)
            # A claim is checked against the whole contract, so its policies are all kept.
            if items or hints:
                with lease.hold():
                    store_text(project, new_text(project, segmentation), items)
    lease.succeed(url=project.get_absolute_url())


def _add_claims(items: list[Item], pool: Sequence[Pooled], hints: Hints) -> None:
    """A line is in plain English, as cases are, so the case whose title is nearest comes before the model's."""
    claims = [one.claim for one in pool]
    titled = nearest_sentences(claims, _alone([case.title for case in hints.cases]))
    for number, (item, one, at, likely) in enumerate(zip(items, pool, titled, hints.top(_alone(claims)), strict=True)):
        cases = likely if at is None else list(dict.fromkeys([hints.cases[at].key, *likely]))
        item.number, item.claim, item.cases = number, one.claim, cases[:TOP_CASES]
        item.context["unplaced"] = one.unplaced


def _alone(texts: Sequence[str]) -> Contract:
    return Contract(tuple(Document(text, boundaries=(Boundary(0, len(text)),)) for text in texts))
