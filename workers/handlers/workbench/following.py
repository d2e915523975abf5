"""Bringing a project to the current version of each of its policies."""

from annotations.jobs.leases import Lease
from annotations.workbench.actions.carrying import carry
from annotations.workbench.layout import new_text, units_of
from annotations.workbench.models import Project
from annotations.workbench.models.projects import CHANGED
from summarizers.text.changes import unchanged, wordings
from workers.handlers.workbench.stocking import find_twins, place, scored_items


def handle(lease: Lease) -> None:
    project = Project.objects.get(pk=lease.job.arguments["project"])
    outdated, notes = list(project.texts.outdated()), []
    for number, old in enumerate(outdated):
        lease.progress(0.9 * number / len(outdated), f"Comparing versions of {old}")
        assert old.version.policy.current is not None
        segmentation = old.version.policy.current.segmentation()
        kept = unchanged(
            *(wordings(one.version.text, units_of(project, one)) for one in (old.segmentation, segmentation))
        )
        items, staying = scored_items(project, [segmentation])[segmentation], set(kept.values())
        changed = [item for item in items if item.number not in staying]
        place(project, changed, CHANGED)
        with lease.hold():
            carried = carry(project, old, new_text(project, segmentation), items, kept)
        notes.append(f"{old}. Labels carried over: {carried:,}. Changed {project.unit}s queued: {len(changed):,}.")
    find_twins(lease, project)
    lease.succeed(url=project.get_absolute_url(), notes=notes)
