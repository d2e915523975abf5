"""Following a policy to its new version. Unchanged items move there with their labels, and the rest are queued."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from annotations.labels.models import Label, Origin
from annotations.workbench import statements
from annotations.workbench.models import Assignment, Item, Project, State, Text, Verdict

PLACE = ("number", "start", "end", "opens", "closes", "context")


@transaction.atomic
def carry(project: Project, old: Text, new: Text, items: Sequence[Item], kept: Mapping[int, int]) -> int:
    """`items` are all of the new text's, unsaved. `kept` gives the new number of each unchanged one.

    Returns how many labels were carried over.
    """
    project.lock()
    if not project.texts.filter(pk=old.pk, successor=None).exists():
        return 0
    new.size = len(items)
    new.save()
    Text.objects.filter(pk=old.pk).update(successor=new)
    staying = {item.pk: item for item in old.items.select_related("ruling").defer("context") if item.number in kept}
    copies: dict[tuple[int, int, int], Label] = {}

    def carried(label: Label, item: Item) -> Label:
        """A span over several sentences stays whole only if all of it does."""
        shift = items[kept[item.number]].start - item.start
        start, end = label.start + shift, label.end + shift
        if start < 0 or new.version.text[start:end] != old.version.text[label.start : label.end]:
            start, end = max(label.start, item.start) + shift, min(label.end, item.end) + shift
        same = ("classification", "case", "scheme_id", "classes", "author_id", "note", "suggestion")
        fields = {name: getattr(label, name) for name in same}
        copy = Label(version=new.version, start=start, end=end, origin=Origin.CARRIED, replaces=label, **fields)
        return copies.setdefault((label.pk, start, end), copy)

    assignments = Assignment.objects.filter(item__text=old).select_related("label")
    answers = {
        one: carried(one.label, staying[one.item_id]) for one in assignments if one.label and one.item_id in staying
    }
    rulings = {pk: carried(item.ruling, item) for pk, item in staying.items() if item.ruling}
    Label.objects.bulk_create(copies.values())
    statements.update(Assignment, {one.pk: {"label": label.pk} for one, label in answers.items()})
    moves = {
        pk: {name: getattr(items[kept[item.number]], name) for name in PLACE}
        | {"text": new.pk, "ruling": rulings[pk].pk if pk in rulings else None}
        for pk, item in staying.items()
    }
    statements.update(Item, moves)
    _retire(project, old)
    taken = set(kept.values())
    changed = [item for item in items if item.number not in taken]
    for item in changed:
        item.text, item.wanted = new, project.annotators
    Item.objects.bulk_create(changed)
    project.samples.update(outdated=True)
    project.rewind()
    return len(copies)


def _retire(project: Project, old: Text) -> None:
    """What is left on the old text has gone from the policy. Its labels stay on the version that they were made on."""
    old.items.update(closed=True, gold="", verdict=Verdict.GONE)
    Assignment.objects.filter(item__text=old, state=State.HELD, token="").delete()
    project.recount_gold()
