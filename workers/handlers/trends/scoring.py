"""Scanning reads every version of each policy that has changed, and divides among workers by policy."""

import lzma
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from hashlib import sha256

from django.db.models import OuterRef, QuerySet, Subquery, Sum

from annotations.corpus.models import Pack, Policy, PolicyVersion
from annotations.datasets.models import Dataset, Reason
from annotations.jobs.leases import Lease
from annotations.own_cases import finding
from annotations.trends import actions
from annotations.trends.models import Scan, own_subject
from annotations.trends.scans import policies_in, unscanned
from annotations.trends.tasks import ScorePolicies
from summarizers.documents import languages
from summarizers.documents.packs import decode
from summarizers.errors import BadInput
from summarizers.extras import encoder_precision
from summarizers.trends.finders import OwnFinder, PracticeFinder, RiskFinder
from summarizers.trends.findings import Finder, Version
from summarizers.trends.following import Follower
from summarizers.types import Document
from workers.cache import loaded, loaded_classifier

WORDS_IN_A_PART = 10_000_000
POLICIES_AT_ONCE = 200


def handle(lease: Lease, task: ScorePolicies) -> None:
    if scan_all(lease, task):
        lease.succeed(notes=[f"Scored {task.what}."])


def scan_all(lease: Lease, task: ScorePolicies) -> bool:
    """Return False if the work was handed to parts. The job runs again when they have ended."""
    scans = list(Scan.objects.filter(pk__in=task.scans).order_by("pk"))
    if len(scans) < len(task.scans):
        raise BadInput("An own case or a model changed after this job was queued. Start it again from its page.")
    policies = policies_in(task.dataset, task.services)
    if task.span:
        policies = policies.filter(pk__gte=task.span[0], pk__lte=task.span[1])
    elif lease.job.children.exists():
        if not lease.children_succeeded():
            return False
    elif len(spans := list(_spans(scans, policies))) > 1:
        what = (f"{task.what}, part {number}" for number in range(1, len(spans) + 1))
        lease.fan_out([replace(task, what=own, span=span) for own, span in zip(what, spans, strict=True)])
        return False
    for number, scan in enumerate(scans):
        _scan(lease, scan, policies, number, len(scans))
        if not task.span:
            actions.drop_outdated(scan)
    return True


def finder_of(scan: Scan) -> Finder:
    if scan.own_case:
        own = finding.Finder(scan.own_case)
        return OwnFinder(own_subject(scan.own_case), scan.own_case.examples, own.detector, own.accepted, own.known)
    if scan.classifier:
        return PracticeFinder(loaded_classifier(scan.classifier))
    assert scan.model is not None
    return RiskFinder(loaded(scan.model))


def _spans(scans: Sequence[Scan], policies: QuerySet[Policy]) -> Iterator[list[int]]:
    waiting = policies.none()
    for scan in scans:
        waiting |= policies.filter(pk__in=unscanned(scan, policies).values("pk"))
    versions = PolicyVersion.objects.filter(policy=OuterRef("pk")).order_by().values("policy")
    sized = waiting.annotate(size=Subquery(versions.annotate(sum=Sum("words")).values("sum"))).order_by("pk")
    span, words = list[int](), 0
    for pk, size in sized.values_list("pk", "size").iterator():
        span, words = [*(span[:1] or [pk]), pk], words + size
        if words >= WORDS_IN_A_PART:
            yield span
            span, words = [], 0
    if span:
        yield span


def _scan(lease: Lease, scan: Scan, policies: QuerySet[Policy], number: int, scans: int) -> None:
    waiting = unscanned(scan, policies).select_related("service").order_by("pk")
    if not (count := waiting.count()):
        return
    if PolicyVersion.objects.filter(policy__in=policies, english=False).exists():
        languages.identifier()  # Before the model and the caches, which would add to its peak.
    follower, done, last = Follower(finder_of(scan), reversals=bool(scan.model)), 0, 0
    precision = encoder_precision() if scan.is_neural else ""
    datasets = cache(lambda collection: Dataset.objects.filter(collection=collection).first() if collection else None)
    while some := list(waiting.filter(pk__gt=last)[:POLICIES_AT_ONCE]):
        for policy in some:
            report = partial(lease.progress, min(1, (number + done / count) / scans), f"Reading {policy.full_title}")
            dataset, keys = (
                datasets(policy.service.collection_id),
                {"service_key": policy.service.key, "policy_key": policy.key},
            )
            removals = (
                dataset.set_aside.filter(reason=Reason.REMOVED, **keys).values_list("date", flat=True)
                if dataset
                else []
            )
            versions = _versions(policy, only_current=bool(dataset and not dataset.is_history))
            course = follower.follow((report() or one for one in versions), sorted(removals))
            with lease.hold():
                actions.store_course(scan, policy, vars(policy)["stamp"], course, precision)
            done, last = done + 1, policy.pk


def _versions(policy: Policy, *, only_current: bool) -> Iterator[Version]:
    """The earlier texts of a dataset that is no history are corrections, and have no date."""
    versions = policy.versions.published().filter(**{"pk": policy.current_id} if only_current else {}).newest_first()
    rows = versions.values_list(
        *("pk", "created", "sha256", "contribution__user", "recording__technical", "structure__reread_from"),
        *("recording__pack", "recording__start", "recording__end"),
    )
    opened = lru_cache(1)(lambda pack: lzma.decompress(Pack.objects.values_list("data", flat=True).get(pk=pack)))
    latest, texts = None, set[str]()
    for pk, date, text, author, technical, reread, pack, start, end in reversed(list(rows)):
        encoded, latest = opened(pack)[start:end] if pack else b"", max(date, latest or date)
        load, content = (partial(decode, encoded), sha256(encoded).digest()) if pack else (partial(_stored, pk), pk)
        is_merged_in = date < latest
        yield Version(
            pk, latest, content, bool(technical or reread or is_merged_in), cache(load), bool(author) and text in texts
        )
        texts.add(text)


def _stored(pk: int) -> Document:
    version = PolicyVersion.objects.filter(pk=pk).first()
    return version.segmentation().document() if version else Document("")
