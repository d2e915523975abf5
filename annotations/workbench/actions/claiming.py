"""Handing an annotator their next items."""

import random
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.accounts.models import User
from annotations.workbench import cards, statements
from annotations.workbench.actions.requeueing import release_lapsed
from annotations.workbench.cards import Card
from annotations.workbench.models import Assignment, Gold, Item, Member, Standing, State
from annotations.workbench.models.work import choice_of

HOLD = timedelta(hours=1)
MOST_AT_ONCE = 20
WORKING, QUALIFYING, FAILED, CLOSED = "working", "qualifying", "failed", "closed"


class OtherMember(Exception):
    """The page was opened by one person, and another has since signed in to that browser."""


class Handed(NamedTuple):
    cards: list[Card]
    stage: str = WORKING


def locked_member(project_id: int, user: User, member_id: int) -> Member:
    """Raises Member.DoesNotExist for an outsider."""
    member = statements.locked_member(project_id, user.pk)
    if member.pk != member_id:
        raise OtherMember
    return member


@transaction.atomic
def claim(
    project_id: int, user: User, member_id: int, count: int, have: Collection[int] = (), *, resume: bool = False
) -> Handed:
    """Up to `count` items besides those that their page has. With `resume`, those that they hold come first."""
    member, count = locked_member(project_id, user, member_id), min(count, MOST_AT_ONCE)
    project = member.project
    if project.closed:
        return Handed([], CLOSED)
    if member.must_qualify:
        handed = _qualification(member, count, have)
        if member.standing != Standing.PASSED:
            return handed
    found = [] if resume else _take_open(member, count)
    if not found:
        release_lapsed(project)
        member.refresh_from_db(fields=["reached"])
        found = _held(member, project.items.all(), count, have)
        found += _take_open(member, count - len(found))
    if project.has_gold and found and random.random() * project.gold_every < len(found):
        for gold in _take_gold(member, Gold.QUESTION, 1):
            found.insert(random.randrange(len(found) + 1), gold)
    return Handed(cards.with_offers(member, found))


def _take_open(member: Member, count: int) -> list[Card]:
    rows = statements.open_items(member, count)
    if ids := [row["id"] for row in rows]:
        _hold(member, ids, is_gold=False)
        statements.take_items(member, ids, rows[-1]["priority"])
    return list(map(cards.card_of, rows))


def _take_gold(member: Member, kind: Gold, count: int) -> list[Card]:
    had = Assignment.objects.filter(item=OuterRef("pk"), member=member.pk)
    rows = cards.rows_of(member.project.items.filter(~Exists(had), gold=kind).order_by("?"), count)
    _hold(member, [row["id"] for row in rows], is_gold=True)
    return list(map(cards.card_of, rows))


def _hold(member: Member, items: list[int], *, is_gold: bool) -> None:
    until = timezone.now() + HOLD
    Assignment.objects.bulk_create(
        [Assignment(item_id=item, member_id=member.pk, held_until=until, is_gold=is_gold) for item in items]
    )


def _held(member: Member, items: QuerySet[Item], count: int, have: Collection[int]) -> list[Card]:
    held = member.assignments.filter(state=State.HELD)
    held.exclude(held_until=None).update(held_until=timezone.now() + HOLD)
    ids = held.exclude(item__in=have).values("item")
    found = cards.rows_of(items.filter(pk__in=ids, text__successor=None).order_by("priority"), count)
    return cards.with_answers(member, list(map(cards.card_of, found)))


def _qualification(member: Member, count: int, have: Collection[int]) -> Handed:
    """The round's next questions. When all are answered it marks them, and a skipped one is wrong."""
    if member.standing == Standing.FAILED:
        return Handed([], FAILED)
    questions = member.project.items.filter(gold=Gold.QUALIFYING)
    found = _held(member, questions, count, have)
    found += _take_gold(member, Gold.QUALIFYING, count - len(found))
    answers = list(
        member.assignments.filter(item__in=questions).values_list("state", "choice", "item__ruling__classes")
    )
    if any(state == State.HELD for state, *_ in answers):
        return Handed(found, QUALIFYING)
    right = sum(state == State.LABELLED and choice == choice_of(truth) for state, choice, truth in answers)
    passed = 100 * right >= member.project.pass_percent * len(answers)
    member.standing = Standing.PASSED if passed else Standing.FAILED
    Member.objects.filter(pk=member.pk).update(standing=member.standing)
    return Handed([], WORKING if passed else FAILED)
