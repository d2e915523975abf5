from annotations.corpus.models import Segmentation
from annotations.jobs.leases import Lease
from annotations.workbench.actions.migrate_labels import carry
from annotations.workbench.layout import new_text, units_of
from annotations.workbench.models import Project, Text
from annotations.workbench.models.projects import CHANGED
from annotations.workbench.tasks import MigrateLabels
from summarizers.documents.changes import reread, unchanged, wordings
from workers.handlers.workbench.create_items import ask_suggester, hints_on, items_with, place
from workers.handlers.workbench.wordings import find_near_duplicates


def handle(lease: Lease, task: MigrateLabels) -> None:
    project = task.project
    outdated, notes = list(project.texts.outdated()), []
    for number, old in enumerate(outdated):
        lease.progress(0.9 * number / len(outdated), f"Comparing versions of {old}")
        assert old.version.policy.current is not None
        segmentation = old.version.policy.current.segmentation()
        kept = _new_numbers(project, old, segmentation)
        items, staying = items_with(project, segmentation, *hints_on(project, [segmentation])), set(kept.values())
        changed = [item for item in items if item.number not in staying]
        place(project, changed, CHANGED)
        with lease.hold():
            carried = carry(project, old, new_text(project, segmentation), items, kept)
        notes.append(f"{old}. Labels carried over: {carried:,}. Changed {project.unit}s queued: {len(changed):,}.")
    find_near_duplicates(lease, project)
    with lease.hold():
        ask_suggester(lease, project)
        lease.succeed(url=project.get_absolute_url(), notes=notes)


def _new_numbers(project: Project, old: Text, segmentation: Segmentation) -> dict[int, int]:
    """Return the new numbers by item. A sentence that an earlier version removed gets its item back if it returns."""
    new = wordings(segmentation.version.text, units_of(project, segmentation))
    numbers: dict[int, int] = {}
    text: Text | None = old
    while text and len(numbers) < len(new):
        before = wordings(text.version.text, units_of(project, text.segmentation))
        kept = unchanged(before, new)
        if segmentation.version.reread_from == text.version_id:
            kept = reread(before, new, kept)
        for pk, number in text.items.values_list("pk", "number"):
            if number in kept:
                numbers.setdefault(kept[number], pk)
        text = Text.objects.filter(successor=text).first()
    return {pk: number for number, pk in numbers.items()}
