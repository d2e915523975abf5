"""Moving work: back to its annotator, back to the queue, or on to someone else. No label is ever deleted."""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotations.workbench.models import Assignment, Item, Member, Project, State, Step
from annotations.workbench.models.projects import new_token
from annotations.workbench.statements import in_batches, restate

OCCUPYING = (State.HELD, State.LABELLED)


@transaction.atomic
def ask_again(project: Project, assignments: QuerySet[Assignment]) -> int:
    """They come first in their annotators' queues, and count again once they are answered."""
    project.lock()
    return len(_move(project, assignments.exclude(state=State.HELD).filter(member__active=True), State.HELD))


@transaction.atomic
def take_back(project: Project, assignments: QuerySet[Assignment]) -> int:
    """Their labels stop counting, and their items are open to everyone else."""
    project.lock()
    return len(_take_back(project, assignments))


@transaction.atomic
def reassign(project: Project, assignments: QuerySet[Assignment], member: Member) -> int:
    """Those on items that the member has had already stay where they are."""
    project.lock()
    had = Assignment.objects.filter(member=member, item__project=project).values("item")
    firsts = dict(assignments.filter(is_gold=False).exclude(item__in=had).values_list("item", "pk"))
    for some in in_batches(list(firsts.values())):
        _take_back(project, Assignment.objects.filter(pk__in=some))
    Assignment.objects.bulk_create(Assignment(item_id=item, member=member) for item in firsts)
    _change_wanted(Counter(dict.fromkeys(firsts, -1)))
    return len(firsts)


def release_lapsed(project: Project) -> None:
    """Give back what was handed out and never answered. The caller holds the project's lock."""
    lapsed = Assignment.objects.filter(member__project=project, state=State.HELD, held_until__lt=timezone.now())
    if lapsed.exists():
        _move(project, lapsed.exclude(token=""), State.SKIPPED)
        _forget(project, lapsed)


def _take_back(project: Project, assignments: QuerySet[Assignment]) -> list[int]:
    untouched = _forget(project, assignments.filter(state=State.HELD, token=""))
    return untouched + _move(project, assignments.exclude(state=State.WITHDRAWN), State.WITHDRAWN)


def _forget(project: Project, held: QuerySet[Assignment]) -> list[int]:
    rows = list(held.values_list("pk", "item", "is_gold"))
    for some in in_batches([pk for pk, *_ in rows]):
        Assignment.objects.filter(pk__in=some).delete()
    _change_wanted(Counter(item for _, item, is_gold in rows if not is_gold))
    project.rewind()
    return [pk for pk, *_ in rows]


def _move(project: Project, assignments: QuerySet[Assignment], state: State) -> list[int]:
    rows, token = list(assignments.values_list("pk", "item", "member", "state", "is_gold")), new_token()
    freed: Counter[int] = Counter()
    for _, item, _, was, is_gold in rows:
        freed[item] += 0 if is_gold else (was in OCCUPYING) - (state in OCCUPYING)
    for some in in_batches([pk for pk, *_ in rows]):
        Assignment.objects.filter(pk__in=some).update(state=state, token=token, held_until=None)
    Step.objects.bulk_create(
        Step(item_id=item, member_id=member, token=token, state=state, edition=project.edition)
        for _, item, member, *_ in rows
    )
    _change_wanted(freed)
    restate(freed)
    project.rewind()
    return [pk for pk, *_ in rows]


def _change_wanted(changes: Counter[int]) -> None:
    by_amount = defaultdict(list)
    for item, amount in changes.items():
        by_amount[amount].append(item)
    for amount, items in by_amount.items():
        for some in in_batches(items) if amount else ():
            Item.objects.filter(pk__in=some).update(wanted=F("wanted") + amount)
