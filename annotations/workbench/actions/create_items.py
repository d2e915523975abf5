from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.workbench import statements
from annotations.workbench.models import Assignment, Item, Order, Project, Text
from summarizers.suggesters.registry import DEFAULT

UNTOUCHED = Q(~Exists(Assignment.objects.filter(item=OuterRef("pk"))), closed=False)


@transaction.atomic
def store_text(project: Project, text: Text, items: Sequence[Item]) -> None:
    """Nothing happens if the project has the policy already, so a job that is retried doubles nothing."""
    project.lock()
    # Asked for one project, SQLite walks through all of its texts.
    if project.pk in Text.objects.filter(version__policy=text.version.policy_id).values_list("project", flat=True):
        return
    text.size = len(items)
    text.save()
    for item in items:
        item.text, item.wanted = text, project.annotators
    Item.objects.bulk_create(items)
    project.samples.update(outdated=True)
    project.rewind()


def untouched(project: Project) -> QuerySet[Item]:
    """Return the items that nobody has had yet, whose suggestion and place may therefore still change."""
    return project.items.filter(UNTOUCHED)


def movable_among(ids: Collection[int]) -> QuerySet[Item]:
    """The query names no project, or SQLite would walk through all of that project's items."""
    return Item.objects.filter(UNTOUCHED, priority__gte=0, pk__in=ids)


@transaction.atomic
def update_items(project: Project, changes: Mapping[int, Mapping[str, Any]], *, only_untouched: bool) -> None:
    """`changes` must give the same fields for each item, by its id."""
    project.lock()
    if only_untouched:
        allowed = movable_among(changes)
        changes = {pk: changes[pk] for pk in allowed.values_list("pk", flat=True)}
        project.rewind()
    statements.update(Item, changes)


@transaction.atomic
def note_assistance(project: Project, *, retrained: bool) -> None:
    """Record what now orders the queue and makes the suggestions, for the snapshots that will hold its labels."""
    project.lock()
    name = f"the model {project.model}" if project.model else "a model trained on the project's labels" * retrained
    named = f"the suggester {project.suggester}" * (project.suggester != DEFAULT)
    names = [one for one in (name * bool(project.model or not named), named) if one and project.blind_percent < 100]
    project.suggested_by = list(dict.fromkeys([*project.suggested_by, *names]))
    if project.order != Order.DOCUMENT:
        project.chosen_by = list(dict.fromkeys([*project.chosen_by, *names]))
    project.retrainings += retrained
    project.save(update_fields=["suggested_by", "chosen_by", "retrainings"])
