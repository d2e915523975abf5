"""Learning from a project's labels so far, and reordering what nobody has had yet."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from django.db.models import Q

from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import Dataset
from annotations.jobs.leases import Lease
from annotations.workbench import prelabels, verdicts
from annotations.workbench.actions.create_items import movable_among, note_assistance, update_items
from annotations.workbench.actions.prelabelling import suggestion_of
from annotations.workbench.models import Item, Order, Project, Text
from annotations.workbench.schemes import draft_of
from annotations.workbench.statements import IDS_AT_ONCE
from annotations.workbench.tasks import RankItems
from summarizers.io.scratch import Tape, batched, scratch_database
from summarizers.suggesters.base import InContext, Prior, Suggestion, check_suggestions
from summarizers.suggesters.registry import parse_suggester
from summarizers.systems.risk import queues
from summarizers.types import Progress, stage
from workers.handlers.workbench.create_items import hints_on
from workers.handlers.workbench.hints import stored
from workers.handlers.workbench.wordings import wordings_of

RESCORED: dict[str, Any] = {"prior": None, "sure_case": "", "cases": []}
TABLE = "CREATE TABLE waiting (item, priority, movable, standing, risk, suggestion)"
# They trade places among themselves: the best takes the first of the priorities that the movable ones had.
TRADING = """
CREATE TABLE ranked AS SELECT item, risk, suggestion FROM waiting WHERE movable ORDER BY standing, rowid;
CREATE TABLE places AS SELECT priority FROM waiting WHERE movable ORDER BY priority;
"""
QUEUE = """
SELECT item, priority, risk, suggestion FROM ranked JOIN places ON places.rowid = ranked.rowid
UNION ALL SELECT item, priority, risk, suggestion FROM waiting WHERE NOT movable ORDER BY priority
"""


def handle(lease: Lease, task: RankItems) -> None:
    project = task.project
    if task.rescore:
        _rescore(lease, project)
    items = Tape(_sentences(project, stage(lease.progress, 0.5, 0.55)))
    suggests, known = False, 0
    with scratch_database(TABLE) as database:
        for some in batched(zip(items, _suggestions(project, items), strict=True), IDS_AT_ONCE):
            lease.progress(0.6, "Learning from the labels")
            suggests |= any(suggestion for _, suggestion in some)
            known += sum(bool(sentence.classes) for (_, sentence), _ in some)
            database.executemany("INSERT INTO waiting VALUES (?, ?, ?, ?, ?, ?)", _waiting(project, some))
        database.executescript(TRADING)
        (total,) = database.execute("SELECT count(*) FROM waiting").fetchone()
        # The head of the queue first, since that is where annotators are.
        for number, rows in enumerate(batched(database.execute(QUEUE), IDS_AT_ONCE)):
            lease.progress(0.7 + 0.3 * number * IDS_AT_ONCE / total, "Reordering the queue")
            changes = _changes(project, rows) if suggests else {pk: {"priority": place} for pk, place, *_ in rows}
            with lease.hold():
                update_items(project, changes, only_untouched=True)
    with lease.hold():
        note_assistance(project, retrained=bool(suggests and known))
        lease.succeed(url=project.get_absolute_url(), notes=[f"Learnt from {known:,} resolved labels."])


def _sentences(project: Project, progress: Progress) -> Iterator[tuple[int, InContext]]:
    labels = _training_labels(project)
    for pk, text, service, risk, case in wordings_of(project, "prior", "sure_case", progress=progress):
        prior = Prior(risk or 0, project.model.card.threshold, case) if project.model else None
        yield pk, InContext(text, service, labels.get(pk, ()), prior)


def _suggestions(project: Project, items: Iterable[tuple[int, InContext]]) -> Iterator[Suggestion | None]:
    if not (project.is_assisted and any(items)):
        yield from (None for _ in items)
        return
    guide, sentences = draft_of(project.guide), Tape(sentence for _, sentence in items)
    for some in batched(parse_suggester(project.suggester).build().suggest(sentences, guide), IDS_AT_ONCE):
        check_suggestions(some, guide, project.suggester)
        yield from some


def _waiting(
    project: Project, items: Sequence[tuple[tuple[int, InContext], Suggestion | None]]
) -> Iterator[tuple[Any, ...]]:
    """Yield a row for each that nobody has had. Blind ones keep their places, unless the order is the document's."""
    found = movable_among([pk for (pk, _), _ in items]).values_list("pk", "priority", "blind")
    places = {pk: (priority, project.order == Order.DOCUMENT or not blind) for pk, priority, blind in found}
    risks, thresholds = np.array([_chance(sentence, suggestion) for (_, sentence), suggestion in items], dtype=float).T
    standings = queues.standing(project.order, risks, thresholds).tolist()
    for ((pk, _), suggestion), standing, risk in zip(items, standings, risks.tolist(), strict=True):
        if pk in places:
            yield pk, *places[pk], standing, risk, json.dumps(stored(suggestion))


def _changes(project: Project, rows: Sequence[tuple[Any, ...]]) -> dict[int, dict[str, Any]]:
    changes = {
        pk: {"priority": priority, "suggestion": json.loads(suggestion)} | ({"risk": risk} if project.model else {})
        for pk, priority, risk, suggestion in rows
    }
    # Retraining reorders the queue, and leaves a language model's suggestions as they are.
    for pk, classes in prelabels.in_force(project).filter(item__in=changes).values_list("item", "classes"):
        changes[pk]["suggestion"] = suggestion_of(classes)
    return changes


def _chance(sentence: InContext, suggestion: Suggestion | None) -> tuple[float, float]:
    """Return the chance and the threshold that place it in the queue."""
    if suggestion and suggestion.chance is not None:
        return suggestion.chance, suggestion.threshold
    return (sentence.prior.risk, sentence.prior.threshold) if sentence.prior else (0, 0.5)


def _training_labels(project: Project) -> dict[int, list[str]]:
    """None from a service that is in a test set, or in its dataset's locked split."""
    tested = Text.objects.filter(project__is_test_set=True).values("version__policy__service")
    lent = Q(releases__segmentation__version__policy__in=project.texts.values("version__policy"))
    datasets = Dataset.objects.filter(pk__in=Dataset.objects.filter(Q(collection=project.source) | lent))
    locked = [key for keys in datasets.values_list("locked", flat=True) for key in keys]
    texts = project.texts.filter(successor=None).exclude(version__policy__service__in=tested)
    texts = texts.exclude(version__policy__service__key__in=locked)
    return {item.pk: list(one.classes) for text in texts for item, one in verdicts.resolved(text)}


def _rescore(lease: Lease, project: Project) -> None:
    by_service = defaultdict(list)
    texts = project.texts.filter(successor=None)
    rows = texts.values_list("version__policy__service", "version__policy__key", "pk", "segmentation")
    for service, key, text, segmentation in rows:
        by_service[service].append((key, text, segmentation))
    for number, own in enumerate(map(sorted, by_service.values())):
        lease.progress(0.5 * number / len(by_service), "Scoring sentences")
        parts = segmentations_by_id([segmentation for *_, segmentation in own])
        for (_, text, _), hints in zip(own, hints_on(project, parts), strict=True):
            changes = {
                pk: {name: hints[at].get(name, unhinted) for name, unhinted in RESCORED.items()}
                for pk, at in Item.objects.filter(text=text).values_list("pk", "number")
            }
            with lease.hold():
                update_items(project, changes, only_untouched=False)
