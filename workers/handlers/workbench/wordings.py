"""This module reads the words of a project's items, a policy at a time, and marks those that are nearly the same."""

from collections.abc import Iterator
from typing import Any

from annotations.jobs.leases import Lease
from annotations.workbench.actions.create_items import update_items
from annotations.workbench.models import Item, Project
from annotations.workbench.statements import IDS_AT_ONCE
from summarizers.documents.near_duplicates import families
from summarizers.io.scratch import batched
from summarizers.types import Progress, silent

TEXTS_AT_ONCE = 20


def wordings_of(project: Project, *fields: str, progress: Progress = silent) -> Iterator[Any]:
    """Yield each item's id, its text, its service's name and any further fields, in document order."""
    texts = project.texts.filter(successor=None).order_by("id")
    ids = list(texts.values_list("pk", flat=True))
    for number, some in enumerate(batched(ids, TEXTS_AT_ONCE)):
        progress(number * TEXTS_AT_ONCE / len(ids), "Reading the items")
        for text in texts.filter(pk__in=some).select_related("version__policy__service"):
            for pk, start, end, *more in text.items.order_by("number").values_list("pk", "start", "end", *fields):
                yield pk, text.version.text[start:end], text.version.policy.service.name, *more


def find_near_duplicates(lease: Lease, project: Project) -> None:
    if not project.is_assisted:
        return
    step = "Finding near-identical sentences"
    found = families(wordings_of(project, progress=lambda share, _: lease.progress(0.9 + 0.1 * share, step)))
    for codes in map(dict, batched(found, IDS_AT_ONCE)):
        stored = Item.objects.filter(pk__in=codes).values_list("pk", "family")
        if changed := {pk: {"family": codes[pk]} for pk, code in stored if code != codes[pk]}:
            with lease.hold():
                update_items(project, changed, only_untouched=False)
