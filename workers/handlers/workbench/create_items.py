"""Turning a project's policies into its items. Many policies are divided into lots, which workers share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np
from django.db.models import F, Max

from annotations.corpus.models import Policy, Segmentation
from annotations.corpus.queries import segmentations_by_id
from annotations.jobs.leases import Lease
from annotations.workbench.actions.create_items import note_assistance, store_text
from annotations.workbench.actions.projects import submit_retraining
from annotations.workbench.layout import new_items, new_text, units_of
from annotations.workbench.models import Item, Order, Project
from annotations.workbench.statements import in_batches
from annotations.workbench.tasks import CreateItems, CreateLot
from summarizers.documents.languages import named
from summarizers.io.scratch import Spool
from summarizers.suggesters.registry import DEFAULT
from summarizers.systems.risk import queues
from summarizers.systems.risk.readability import foreign_in, remedy
from summarizers.types import Scores
from workers.handlers.workbench.hints import Hints
from workers.handlers.workbench.wordings import find_near_duplicates

SENTENCES_A_LOT = 250_000

# Some of an item's fields, by name.
Fields = dict[str, Any]


def handle(lease: Lease, task: CreateItems) -> None:
    project = task.project
    if lease.job.children.exists():
        if not lease.children_succeeded():
            return
        notes = [note for child in lease.job.children.order_by("id") for note in child.result["notes"]]
    elif len(lots := _lots(project, task.policies)) > 1:
        lease.fan_out(lots)
        return
    else:
        notes = [note for lot in lots for note in _store_lot(lease, lot)]
    find_near_duplicates(lease, project)
    with lease.hold():
        note_assistance(project, retrained=False)
        ask_suggester(lease, project)
        lease.succeed(url=project.get_absolute_url(), notes=notes)


def handle_lot(lease: Lease, task: CreateLot) -> None:
    lease.succeed(notes=_store_lot(lease, task))


def _lots(project: Project, policies: Sequence[int]) -> list[CreateLot]:
    """Each lot is ranked by itself. They are random draws of whole services, so a place means the same in each.

    In document order, the lots follow one another, and any earlier policies. In any other, they lie among those.
    """
    chosen = set(policies) - set(project.texts.values_list("version__policy", flat=True))
    current = Segmentation.objects.filter(version__policy__current=F("version"), primary=True).order_by("id")
    sizes = defaultdict[tuple[str, int], dict[int, int]](dict)
    for some in in_batches(sorted(chosen)):
        for key, owner, policy, sentences in current.filter(version__policy__in=some).values_list(
            "version__policy__service__key", "version__policy__service", "version__policy", "sentences"
        ):
            sizes[key, owner][policy] = sentences
    services, in_order = sorted(sizes), project.order == Order.DOCUMENT
    if not in_order:
        Random(project.seed).shuffle(services)
    total = max(1, sum(sum(own.values()) for own in sizes.values()))
    dealt, before = defaultdict[int, list[int]](list), 0
    for service in services:
        dealt[min(before, total - 1) * ceil(total / SENTENCES_A_LOT) // total] += sizes[service]
        before += sum(sizes[service].values())
    last = project.items.aggregate(last=Max("priority"))["last"] if in_order else None
    first, earlier = 0 if last is None else last + 1, project.items.count()
    return [
        CreateLot(project, own, first + number * in_order, earlier + number, f"part {number + 1} of {len(dealt)}")
        for number, own in enumerate(dealt.values())
    ]


def _store_lot(lease: Lease, lot: CreateLot) -> list[str]:
    """Return notes for the user. A lot that is run again comes to the same places, and stores only what is missing."""
    project, services = lot.project, _by_service(lot.policies)
    scored, risks, notes = Spool[tuple[list[int], list[list[Fields]]]](), [np.zeros(0)], list[str]()
    for number, policies in enumerate(services):
        lease.progress(0.6 * number / len(services), "Scoring sentences")
        found = Policy.objects.filter(pk__in=policies).select_related("service", "current")
        parts = [one.current.segmentation() for one in sorted(found, key=lambda one: one.key) if one.current]
        hints = hints_on(project, parts)
        scored.append(([part.pk for part in parts], hints))
        risks.append(np.array([one.get("risk", 0) for own in hints for one in own], dtype=float))
        notes += _unread(project, parts)
    places = _places(project, np.concatenate(risks), lot.first, lot.draw)
    for number, (ids, hints) in enumerate(scored):
        lease.progress(0.6 + 0.3 * number / len(scored), "Storing the queue")
        texts = [
            (new_text(project, part), items_with(project, part, [one | next(places) for one in own]))
            for part, own in zip(segmentations_by_id(ids), hints, strict=True)
        ]
        with lease.hold():
            for text, items in texts:
                store_text(project, text, items)
    return notes


def _by_service(policies: list[int]) -> list[list[int]]:
    found = (Policy.objects.filter(pk__in=some) for some in in_batches(policies))
    rows = sorted(row for some in found for row in some.values_list("service__key", "service", "pk"))
    return [[pk for *_, pk in own] for _, own in groupby(rows, key=itemgetter(1))]


def _unread(project: Project, parts: Sequence[Segmentation]) -> list[str]:
    foreign = ((part.version, foreign_in(project.model.card, part.version.text)) for part in parts if project.model)
    return [
        f"“{version.policy.full_title}” has text in {named(languages)}, which the model cannot read and suggests "
        f"nothing for. {remedy(list(languages))}"
        for version, languages in foreign
        if languages
    ]


def ask_suggester(lease: Lease, project: Project) -> None:
    """New items come with the default suggester's first word. Any other suggester is a job of its own."""
    if project.suggester != DEFAULT:
        submit_retraining(project, lease.job.created_by)


def hints_on(project: Project, parts: Sequence[Segmentation]) -> list[list[Fields]]:
    """Return them for each item of each part. The parts are one service's, since a model reads them together."""
    if project.model and parts:
        return Hints(project, project.model).on(parts)
    return [[{} for _ in units_of(project, part)] for part in parts]


def items_with(project: Project, part: Segmentation, fields: Sequence[Fields]) -> list[Item]:
    items = new_items(project, part)
    for item, own in zip(items, fields, strict=True):
        vars(item).update(own)
    return items


def place(project: Project, items: Sequence[Item], first: float) -> None:
    places = _places(project, np.array([item.risk or 0 for item in items]), first, project.items.count())
    for item, own in zip(items, places, strict=True):
        vars(item).update(own)


def _places(project: Project, risks: Scores, first: float, draw: int) -> Iterator[Fields]:
    """Draw the blind items, and give all their priorities, which run from `first` to one more than that."""
    random, count = np.random.default_rng([project.seed, draw]), len(risks)
    blind = random.permutation(count) < round(count * project.blind_percent / 100)
    queue = np.arange(count)
    if project.model and project.order != Order.DOCUMENT:
        queue = queues.scattered(queues.ranking(project.order, risks, project.model.card.threshold), blind, random)
    for position, is_blind in zip(np.argsort(queue), blind, strict=True):
        yield {"priority": first + int(position) / count, "blind": bool(is_blind)}
