"""These actions start and store scans and trends. People's verdicts have their own, in `verdicts.py`."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from hashlib import sha256

from django.db import transaction
from django.utils import timezone

from annotations.accounts.models import User
from annotations.corpus.models import Policy, Service
from annotations.datasets.models import Dataset
from annotations.jobs.actions import cancel, enqueue
from annotations.jobs.models import Job, Status
from annotations.trends.models import Change, Course, Finding, Scan, Trend, TrendFile
from annotations.trends.population import check_is_whole, periods_for, scan_for
from annotations.trends.scans import field_of, is_scanned, policies_in, reader_scans
from annotations.trends.subjects import risk_model_named, subject_named
from annotations.trends.tasks import Measure, ScorePolicies
from summarizers.errors import BadInput, listed, unknown
from summarizers.io.names import key_of
from summarizers.trends import following
from summarizers.trends.groups import Groups, read_groups
from summarizers.trends.periods import UNDATED
from summarizers.trends.results import Prevalence
from summarizers.trends.settling import Dated

EVERY_CASE = "Every case"


def submit_scoring(
    dataset: Dataset | None = None,
    services: Sequence[Service] = (),
    *,
    user: User | None,
    inline: bool = False,
    again: bool = False,
) -> Job | None:
    """Have the reader's model and the own cases read what they have not. Return None if that is nothing.

    A page asks each time that it is drawn, so it gets back a running or stopped job, unless it asks `again`.
    """
    task = _scoring(dataset, services)
    if is_scanned(reader_scans(), policies_in(dataset, task.services)):
        return None
    jobs = Job.objects.of(ScorePolicies, what=task.what).filter(inline=False, parent=None)
    latest = None if inline else (jobs.visible_to(user) if user else jobs).first()
    is_wanted = latest and (latest.status == Status.QUEUED or not (again or latest.status == Status.SUCCEEDED))
    if latest and is_wanted and latest.arguments == task.to_json():
        return latest
    return enqueue(task, user=user, inline=inline)


def score_changes(services: Sequence[Service], job: Job) -> None:
    """The job has given these services new versions, whose changes a worker should now find."""
    if services:
        submit_scoring(services=services, user=job.created_by, again=True)


def queue_scoring(dataset: Dataset | None, services: Sequence[Service], *, user: User) -> Job:
    """A script always gets a job to wait for, even if it has nothing to do."""
    return submit_scoring(dataset, services, user=user, again=True) or enqueue(_scoring(dataset, services), user=user)


def _scoring(dataset: Dataset | None, services: Sequence[Service]) -> ScorePolicies:
    ids = sorted({one.pk for one in services}) or None
    what = f"the policies of {dataset or listed(map(str, services), 3)}" if dataset or ids else "every dated policy"
    return ScorePolicies([scan.pk for scan in reader_scans()], what, dataset, ids)


@transaction.atomic
def store_course(scan: Scan, policy: Policy, stamp: str, found: following.Course, precision: str) -> None:
    """It replaces an earlier one. A policy that was deleted or moved meanwhile gets none."""
    if not Policy.objects.select_for_update().filter(pk=policy.pk, service=policy.service_id).values("pk"):
        return
    Course.objects.filter(scan=scan, policy=policy).delete()
    read = [[since.timestamp(), until and until.timestamp()] for since, until in found.read]
    course = Course.objects.create(scan=scan, policy=policy, stamp=stamp, read=read, precision=precision)
    Finding.objects.bulk_create(
        Finding(course=course, subject=one.subject, since=one.since, until=one.until, version_id=one.version, **fields)
        for one in found.spells
        for fields in [{name: value for name, value in one.found._asdict().items() if name != "number"}]
    )
    Change.objects.bulk_create(_change(course, policy, one) for one in found.changes)


def _change(course: Course, policy: Policy, dated: Dated) -> Change:
    fields = dated.change._asdict()
    for side in ("before", "after"):
        fields[f"{side}_start"], fields[side] = fields[side] or (None, "")
    return Change(
        course=course, service_id=policy.service_id, date=dated.date, old_id=dated.old, new_id=dated.new, **fields
    )


def drop_outdated(scan: Scan) -> None:
    """Earlier scans by the same model can never be used again. Their jobs fail, and say why."""
    same = Scan.objects.filter(model=scan.model_id, classifier=scan.classifier_id, own_case=scan.own_case_id)
    for outdated in same.filter(pk__lt=scan.pk):
        while some := list(outdated.courses.values_list("pk", flat=True)[:200]):
            Course.objects.filter(pk__in=some).delete()
        outdated.delete()


def groups_in(data: bytes, name: str, dataset: Dataset) -> Groups:
    services = list(dataset.collection.services.values_list("key", "name"))
    keys = {key_of(spelling): key for key, title in services for spelling in (title, key)}
    return read_groups(data, name, keys | {title: key for key, title in services} | {key: key for key, _ in services})


def ask(
    dataset: Dataset,
    case: str = "",
    *,
    model: str = "",
    by: str = "",
    since: date | None = None,
    panel: bool = False,
    documents: Sequence[str] = (),
    groups: Groups | None = None,
) -> Trend:
    """Return the trend that answers this question. Asking again gives the same one."""
    check_is_whole(dataset)
    if not dataset.is_history and (since or panel):
        raise BadInput(f"{dataset} is not a history, so it has no dates. Leave out the start and the panel.")
    reader = risk_model_named(model)
    subject, source = subject_named(case, reader) if case else (None, reader)
    fields = {
        "dataset_id": dataset.pk,
        "subject": subject.key if subject else "",
        "title": subject.line if subject else EVERY_CASE,
        f"{field_of(source)}_id": source.pk,
        "by": (by or "year") if dataset.is_history else UNDATED,
        "since": since,
        "panel": panel,
        "documents": _titles(dataset, documents),
        "groups": groups.of if groups else {},
        "strangers": groups.unknown if groups else [],
    }
    periods_for(Trend(**fields))
    key = sha256(json.dumps(fields, sort_keys=True, default=str).encode()).hexdigest()
    return Trend.objects.get_or_create(key=key, defaults=fields)[0]


def _titles(dataset: Dataset, documents: Sequence[str]) -> list[str]:
    titles = (
        list(policies_in(dataset).order_by("title").values_list("title", flat=True).distinct()) if documents else []
    )
    for name in documents:
        if key_of(name) not in map(key_of, titles):
            raise unknown("document", name, titles)
    return sorted(title for title in titles if key_of(title) in map(key_of, documents))


@transaction.atomic
def submit_measuring(trend: Trend, *, size: int = 0, user: User | None, inline: bool = False) -> Job:
    """Work the figures out again. A request while the same is waiting to start gets that job."""
    check_is_whole(trend.dataset)
    if size and not trend.subject:
        raise BadInput("A sample is about one case. Measure that case alone, and draw the sample there.")
    list(Trend.objects.select_for_update().filter(pk=trend.pk).values("pk"))
    task = Measure(trend, scan_for(trend), size)
    waiting = Job.objects.unfinished().of(Measure, trend=trend).filter(inline=False, started=None)
    same = None if inline else next((job for job in waiting if job.arguments == task.to_json()), None)
    trend.job = same or enqueue(task, user=user, inline=inline)
    Trend.objects.filter(pk=trend.pk).update(job=trend.job)
    return trend.job


@transaction.atomic
def store_results(trend: Trend, results: Prevalence, files: Mapping[str, bytes], state: str) -> None:
    if Trend.objects.filter(pk=trend.pk).update(results_json=results.to_json(), state=state, updated=timezone.now()):
        trend.files.all().delete()
        TrendFile.objects.bulk_create(TrendFile(trend=trend, name=name, content=data) for name, data in files.items())


@transaction.atomic
def delete_trend(trend: Trend) -> None:
    """Its sample and people's verdicts stay, and serve the next trend of that case."""
    for job in Job.objects.unfinished().of(Measure, trend=trend):
        cancel(job)
    trend.delete()
