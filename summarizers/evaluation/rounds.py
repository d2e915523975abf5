"""This module says which services each round of an experiment trains on, and which it tests."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from summarizers.corpora.folds import DEFAULT_FOLDS, LOCKED, assign_folds
from summarizers.errors import BadInput
from summarizers.evaluation.plan import OWN_LABELS, Plan


class Listed(NamedTuple):
    """A service is listed without its text: with the `number` of its contract, and counts of what it has."""

    service: str
    number: int
    group: str
    fold: int
    sentences: int
    segments: int
    written: int


@dataclass(frozen=True)
class Round:
    """A round names its services by key."""

    training: list[str]
    test: list[str]


def trainable(examples: Sequence[Listed], locked: Collection[str] = ()) -> list[Listed]:
    """The locked test split and its relatives never train. A snapshot from before the lock needs `locked`."""
    locked = set(locked)
    sealed = {example.group for example in examples if example.service in locked}
    return [example for example in examples if example.fold >= 0 and example.group not in sealed]


def training_sample(examples: Sequence[Listed], most: int) -> list[Listed]:
    """Draw whole services, in an order that their names fix, until they have `most` sentences. They keep their order.

    Each is as likely as any other, so the share of risky sentences and the calibration need no correction.
    """
    drawn, sentences = set(), 0
    for one in sorted(examples, key=lambda one: hashlib.sha256(f"training:{one.service}".encode()).digest()):
        if sentences >= most:
            break
        drawn.add(one.service)
        sentences += one.sentences
    return [one for one in examples if one.service in drawn]


def divide(
    plan: Plan, examples: Sequence[Listed], others: Sequence[Listed] | None, with_test_part: Collection[str]
) -> list[Round]:
    """`others` is the dataset to train on, if that is not the one tested. The services `with_test_part` have segments
    that a published split tests.
    """
    tested = (
        [example for example in examples if example.fold == LOCKED] if plan.split == "test" else trainable(examples)
    )
    if not tested:
        lack = (
            "no locked test split. Lock one first"
            if plan.split == "test"
            else "no labelled service outside its test split"
        )
        raise BadInput(f"The dataset has {lack}.")
    if plan.split == "published":
        tested = [one for one in tested if one.service in with_test_part]
        if not tested:
            raise BadInput("The dataset has no published split. Import one with it, or use its folds.")
    if plan.sample:
        return [_sampled(plan, tested, others)]
    if not plan.cross_validates:
        return [Round(_keys(trainable(examples if others is None else others)), _keys(tested))]
    groups = len({example.group for example in tested})
    if any(system.needs_training for system in plan.systems) and groups < plan.folds:
        remedy = f"Use {groups} folds, or import more services." if groups > 1 else "Import more services."
        raise BadInput(f"The dataset has too few independent services ({groups}) for {plan.folds} folds. {remedy}")
    folds = {example.service: example.fold for example in tested}
    if plan.folds != DEFAULT_FOLDS or len(set(folds.values())) < min(groups, plan.folds):
        folds = assign_folds({example.service: example.group for example in tested}, plan.folds)
    rounds = []
    for fold in sorted(set(folds.values())):
        test = [example for example in tested if folds[example.service] == fold]
        # Published folds may part two services with the same text. Then one must not train while the other is tested.
        related = {example.group for example in test}
        rounds.append(Round(_keys([example for example in tested if example.group not in related]), _keys(test)))
    return rounds


def with_trainers(rounds: Sequence[Round], tested: Sequence[Listed], others: Sequence[Listed]) -> list[Round]:
    """Services that cannot be tested, for want of a reference, train in each round that tests none of their group."""
    groups, widened = {example.service: example.group for example in tested}, []
    for one in rounds:
        related = {groups[key] for key in one.test}
        widened.append(
            Round([*one.training, *_keys([it for it in trainable(others) if it.group not in related])], one.test)
        )
    return widened


def _sampled(plan: Plan, examples: Sequence[Listed], others: Sequence[Listed] | None) -> Round:
    """Services are drawn in an order that their names fix. Half are kept back if a small dataset must also train."""
    trains = others is None and (
        plan.categories not in ("", OWN_LABELS) or any(one.needs_training for one in plan.systems)
    )
    order = sorted(examples, key=lambda example: hashlib.sha256(f"sample:{example.service}".encode()).digest())
    test = order[: min(plan.sample, max(1, len(order) // 2)) if trains else plan.sample]
    related = {example.group for example in test}
    rest = [example for example in examples if example.group not in related] if others is None else trainable(others)
    return Round(_keys(rest), sorted(_keys(test)))


def _keys(examples: Sequence[Listed]) -> list[str]:
    return [example.service for example in examples]
