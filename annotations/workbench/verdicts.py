"""Where a project's items stand: unread, agreed, disputed or ruled on. A lone annotator's label counts as agreed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, TextField, When
from django.db.models.functions import Concat

from annotations.datasets.readings import Resolved
from annotations.labels.models import Origin
from annotations.workbench.models import Assignment, Item, Project, State, Task, Text
from annotations.workbench.models.work import classes_of
from summarizers.types import RISKY, SUPPORTED

VOTES = Assignment.objects.filter(state=State.LABELLED, is_gold=False)
# A sentence by its segmentation and number, and a written line by its service's id and its text.
ByPlace = dict[tuple[int, int | str], Resolved]


def votes_in(project: Project) -> QuerySet[Assignment]:
    """The labels that count. Answers to gold questions do not, nor do those on sentences that are gone."""
    return VOTES.filter(item__project=project, item__text__successor=None)


def _has_vote(**which: object) -> Exists:
    return Exists(VOTES.filter(item=OuterRef("pk"), **which))


def read(project: Project) -> QuerySet[Item]:
    return project.items.current().filter(Q(ruling__isnull=False) | Q(_has_vote()))


def unread(project: Project) -> QuerySet[Item]:
    return project.items.current().filter(~_has_vote(), ruling=None)


def risky(project: Project) -> QuerySet[Item]:
    """Until it is ruled on, one annotator's word is enough."""
    by_vote = Q(_has_vote(choice__in=RISKY), ruling=None)
    return project.items.current().filter(Q(ruling__classification__in=RISKY) | by_vote)


def disputed(project: Project) -> QuerySet[Item]:
    """The case that a supported line conveys is a figure in a report, so there it must be agreed on too."""
    with_case = Case(
        When(choice=SUPPORTED, then=Concat("choice", "label__case")), default="choice", output_field=TextField()
    )
    said = with_case if project.task == Task.OUTPUTS else F("choice")
    split = votes_in(project).values("item").annotate(choices=Count(said, distinct=True)).filter(choices__gt=1)
    return project.items.filter(ruling=None, pk__in=split.values("item"))


def flagged(project: Project) -> QuerySet[Item]:
    flags = Assignment.objects.filter(item=OuterRef("pk")).exclude(flag="")
    return project.items.current().filter(Exists(flags))


def skipped(project: Project) -> QuerySet[Item]:
    """Those that have no label either."""
    return unread(project).filter(Exists(Assignment.objects.filter(item=OuterRef("pk"), state=State.SKIPPED)))


def said_of(vote: Assignment, item: Item) -> tuple[str, str]:
    """Votes agree if this is the same, as in `disputed`."""
    return vote.choice, vote.label.case if vote.label and item.claim and vote.choice == SUPPORTED else ""


def majority(choices: Sequence[str], *, multi_label: bool) -> list[str] | None:
    """The classes that more than half chose. None if a tie leaves it open."""
    counts = Counter(name for choice in choices for name in classes_of(choice))
    winners = [name for name, count in counts.items() if 2 * count > len(choices)]
    is_tied = any(2 * count == len(choices) for count in counts.values()) if multi_label else not winners
    return None if is_tied else winners


def resolved(text: Text) -> Iterator[tuple[Item, Resolved]]:
    """Each item that was ruled on or that its annotators agree on, with all their cases and the first note."""
    votes = defaultdict(list)
    for vote in VOTES.filter(item__text=text).select_related("label").order_by("label"):
        votes[vote.item_id].append(vote)
    judged = text.items.filter(Q(ruling__isnull=False) | Q(_has_vote())).select_related("ruling").defer("context")
    for item in judged.order_by("number"):
        if item.ruling or len({said_of(vote, item) for vote in votes[item.pk]}) == 1:
            labels = [item.ruling] if item.ruling else [vote.label for vote in votes[item.pk] if vote.label]
            yield (
                item,
                Resolved(
                    item.start,
                    item.end,
                    labels[0].classes,
                    sorted({label.case for label in labels} - {""}),
                    next((label.note for label in labels if label.note), ""),
                    Origin.ADJUDICATED if item.ruling else Origin.HUMAN,
                    [label.pk for label in labels],
                ),
            )


def in_pools(experiment: int, task: str) -> ByPlace:
    """What is resolved in an experiment's projects."""
    texts = Text.objects.filter(project__experiment=experiment, project__task=task).select_related("version__policy")
    return {
        (text.version.policy.service_id, item.claim) if item.claim else (text.segmentation_id, item.number): one
        for text in texts.defer("version__text").order_by("id")
        for item, one in resolved(text)
    }
