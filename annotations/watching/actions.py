import re
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotations.accounts.models import User
from annotations.corpus.filing import check_may_replace, policy_at
from annotations.corpus.models import Policy
from annotations.datasets.actions import dataset_name
from annotations.datasets.models import Dataset
from annotations.jobs import uploads
from annotations.jobs.actions import cancel, enqueue
from annotations.jobs.models import UNFINISHED, Job
from annotations.watching.models import ADDRESS_LENGTH, MOST_HOURS, USUAL_HOURS, Check, Kind, Outcome, Watch
from annotations.watching.tasks import RunCheck
from summarizers.errors import BadInput
from summarizers.io.fetching import parse_address
from summarizers.io.visiting import host_of

ARCHIVE_FILE = re.compile(r"[^/]+\.(?:bundle|zip)(?=/|$)", re.I)


def watch_address(address: str, *, dataset: str = "", policy: Policy | None = None, hours: int = USUAL_HOURS) -> Watch:
    """With a `dataset`, the address is an archive's. Otherwise it is a policy's, which need not be stored yet."""
    address = address.strip()
    address = address if "://" in address else f"https://{address}"
    parts = parse_address(address)
    if parts.auth:
        raise BadInput("An address with a name or password cannot be watched. Leave those out.")
    about = {"address": address, "host": host_of(address), "hours": hours}
    if dataset and policy:
        raise BadInput("A watch feeds a policy or a dataset. Name only one of them.")
    is_file = ARCHIVE_FILE.search(parts.path or "")
    if dataset:
        return _create(kind=Kind.FILE if is_file else Kind.REPOSITORY, dataset=_history_name(dataset), **about)
    if is_file or (parts.path or "").rstrip("/").endswith(".git"):
        raise BadInput(f"{address} is an archive. Name the dataset that it goes into.")
    if policy := policy or policy_at(address):
        check_may_replace(None, policy)
    return _create(kind=Kind.POLICY, policy=policy, **about)


def watch_path(path: Path, dataset: str, *, hours: int = USUAL_HOURS) -> Watch:
    """Only a command may call this: an admin of the site has no right to the machine's files."""
    if not path.exists():
        raise BadInput(f"{path} does not exist. Check the path.")
    return _create(kind=Kind.PATH, address=str(path.resolve()), dataset=_history_name(dataset), hours=hours)


def _history_name(name: str) -> str:
    name = dataset_name(name)
    if Dataset.objects.filter(collection__name=name, is_history=False).exists():
        raise BadInput(f"{name} is not a history, so no archive can join it. Use a new name.")
    return name


def _create(**fields: Any) -> Watch:
    watch = Watch(**fields)
    _check_hours(watch.hours)
    if len(watch.address.encode(errors="replace")) > ADDRESS_LENGTH or not watch.address.isprintable():
        raise BadInput(f"An address can have up to {ADDRESS_LENGTH:,} printable characters.")
    try:
        with transaction.atomic():
            watch.save()
    except IntegrityError:
        raise BadInput(f"{watch.policy.full_title if watch.policy else watch} is watched already.") from None
    return watch


def _check_hours(hours: int) -> None:
    if not 1 <= hours <= MOST_HOURS:
        raise BadInput(f"The time between checks is from 1 to {MOST_HOURS:,} hours.")


def locked(watch_id: int) -> Watch:
    if watch := Watch.objects.select_for_update().filter(pk=watch_id).first():
        return watch
    raise BadInput("That address is no longer watched.")


@transaction.atomic
def change(watch: Watch, *, paused: bool | None = None, hours: int | None = None, was: int | None = None) -> Watch:
    """`was` is the number of hours that the user's page showed."""
    watch = locked(watch.pk)
    watch.paused = watch.paused if paused is None else paused
    if hours not in (None, watch.hours):
        _check_hours(hours)
        if was not in (None, watch.hours):
            raise BadInput("Its schedule has changed since the page was opened. Open the page again.")
        watch.hours = hours
        if watch.last_check:
            watch.due = watch.last_check.started + watch.interval
    watch.save()
    return watch


@transaction.atomic
def start_check(watch: Watch, user: User | None = None, *, inline: bool = False) -> Job:
    """If a check is under way, return its job. A paused watch is checked too, and stays paused."""
    watch = locked(watch.pk)
    if check := watch.checks.filter(outcome=Outcome.UNDER_WAY).first():
        if check.job and check.job.is_unfinished:
            return check.job
        _end_abandoned(check)
    check = watch.checks.create()
    check.job = job = enqueue(RunCheck(check.pk, watch.address), user=user, inline=inline)
    check.save()
    return job


@transaction.atomic
def end_check(check: Check, outcome: str, detail: str = "", *, wait: float = 0, **remembered: Any) -> None:
    """Log the outcome and set the next check. `remembered` are fields of the watch, which only a good check gives."""
    watch = locked(check.watch_id)
    check.outcome, check.detail = outcome, detail
    check.save()
    if outcome != Outcome.PUT_OFF:
        is_repeat = outcome == Outcome.IMPORT and watch.last_import and watch.last_import.error
        watch.failures = watch.failures + 1 if check.is_failure or is_repeat else 0
    watch.due = timezone.now() + (timedelta(seconds=wait) if outcome == Outcome.PUT_OFF else watch.interval)
    if watch.mirror and "mirror" in remembered:
        transaction.on_commit(partial(uploads.discard, watch.mirror))
    for name, value in {**remembered, "last_check": check}.items():
        setattr(watch, name, value)
    watch.save()


def end_abandoned_checks() -> None:
    """A check whose job was cancelled or has crashed would otherwise be under way for ever."""
    abandoned = Check.objects.filter(outcome=Outcome.UNDER_WAY).exclude(job__status__in=UNFINISHED)
    for pk, watch in list(abandoned.values_list("pk", "watch")):
        with transaction.atomic():
            list(Watch.objects.select_for_update().filter(pk=watch))
            if check := abandoned.filter(pk=pk).first():
                _end_abandoned(check)


def _end_abandoned(check: Check) -> None:
    end_check(check, Outcome.FAILED, (check.job and check.job.error) or "The check was cancelled.")


@transaction.atomic
def stop(watch: Watch, *, with_import: bool = False) -> None:
    """Delete the watch and its log. What it has brought stays."""
    for check in watch.checks.filter(outcome=Outcome.UNDER_WAY):
        if check.job:
            cancel(check.job)
    for current in Watch.objects.select_for_update().filter(pk=watch.pk):
        if with_import and current.last_import:
            cancel(current.last_import)
        if current.mirror:
            transaction.on_commit(partial(uploads.discard, current.mirror))
        current.delete()


def hand_over(policy: Policy, successor: Policy) -> None:
    """A policy that is merged into another takes its watch along, unless that one has its own."""
    if not Watch.objects.filter(policy=successor).exists():
        Watch.objects.filter(policy=policy).update(policy=successor)
