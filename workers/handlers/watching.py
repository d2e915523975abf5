"""A check has its address visited, and then judges what came. Only a whole policy that has changed is stored."""

from typing import Any

from annotations.corpus.filing import policy_at
from annotations.corpus.models import Original, Policy, PolicyVersion
from annotations.corpus.tasks import ReadDocuments
from annotations.datasets.actions import submit_import
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.trends.actions import score_changes
from annotations.watching import actions
from annotations.watching.models import Check, Kind, Outcome, Watch
from annotations.watching.tasks import RunCheck, Visit
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.corpora.layouts import HISTORY
from summarizers.documents import failed_pages, wrong_pages
from summarizers.documents.versions import EXCERPT_LENGTH, wording_hash
from summarizers.errors import BadInput
from summarizers.io.visiting import Validators
from summarizers.types import Document
from workers.handlers import documents
from workers.handlers.visits import Visited, open_check
from workers.sandbox import sandbox

FAILED_PAGES = {
    failed_pages.BOT_WALL: "It is a bot wall.",
    failed_pages.ERROR_PAGE: "It is an error page.",
    failed_pages.STUB: "It has hardly any text.",
}


def handle(lease: Lease, task: RunCheck) -> None:
    check, visit = open_check(task.check), lease.job.children.first()
    if visit is None:
        lease.fan_out([Visit(task.check, task.address)])
        return
    if not lease.children_succeeded():
        return
    visit.refresh_from_db()
    visited = Visited(**visit.result["visited"])
    if visited.source is None:
        remembered: dict[str, Any] = {"validators": visited.validators} if visited.validators else {}
        _end(lease, check, visited.outcome, visited.detail, wait=visited.wait, **remembered)
    elif check.watch.kind == Kind.POLICY:
        _read(lease, check, visited, visited.source)
        uploads.discard(visited.source)
    else:
        _import(lease, check, visited, visited.source)


def _end(lease: Lease, check: Check, outcome: str, detail: str, **more: Any) -> None:
    with lease.hold():
        actions.end_check(check, outcome, detail, **more)
        lease.succeed(
            url=check.watch.get_absolute_url(),
            notes=[] if check.is_failure else [str(check)],
            problems=[str(check)] if check.is_failure else [],
            made=[(kind, pk) for kind, pk in (("version", check.version_id), ("job", check.import_job_id)) if pk],
        )


def _import(lease: Lease, check: Check, visited: Visited, source: uploads.Source) -> None:
    remembered = {name: getattr(visited, name) for name in ("validators", "seen", "mirror")}
    with lease.hold():
        user, inline = lease.job.created_by, lease.job.inline
        check.import_job = submit_import(source, check.watch.dataset, layout=HISTORY, user=user, inline=inline)
        _end(lease, check, Outcome.IMPORT, visited.detail, last_import=check.import_job, **remembered)


def _read(lease: Lease, check: Check, visited: Visited, source: uploads.Source) -> None:
    watch = check.watch
    with uploads.on_disk(source) as path:
        file = Original(name=watch.address, media_type=visited.media_type, encoding=visited.encoding)
        file.data = path.read_bytes()
    try:
        document = sandbox.read(bytes(file.data), file.name, file.media_type, file.encoding or None)
    except BadInput as problem:
        _end(lease, check, Outcome.FAILED, str(problem))
        return
    policy, wording = watch.policy or policy_at(watch.address), wording_hash(document.text)
    current = policy.current if policy else None
    # Someone may have added or restored another text since, and a page that has not changed must not undo that.
    is_same = bool(current) and wording in (watch.seen, current and wording_hash(current.text))
    fault: tuple[str, str] | None = None
    if failure := failed_pages.failure_of(document.text):
        fault = Outcome.WRONG_PAGE, FAILED_PAGES[failure]
    elif not is_same:
        fault = _wrong_address(watch, visited) or _cut_short(visited, file, document, current)
        fault = fault or _unlike(document, current)
    if fault:
        check.excerpt = " ".join(document.text[:EXCERPT_LENGTH].split()) + "…" * (len(document.text) > EXCERPT_LENGTH)
        # A person may now store this page. If the old one then comes back, that is a change.
        forgotten: dict[str, Any] = {} if failure else {"seen": "", "validators": watch.validators[:1]}
        _end(lease, check, *fault, **forgotten)
        return
    try:
        if not is_same:
            policy = _store(lease, check, policy, file, document)
        _check_unwatched(watch, policy)
    except BadInput as problem:
        _end(lease, open_check(check.pk), Outcome.FAILED, str(problem))
        return
    if check.version:
        documents.score(lease, check.version)
    outcome, detail = (Outcome.NEW_VERSION, "") if check.version else (Outcome.UNCHANGED, "It has the same words.")
    _end(lease, check, outcome, detail, policy=policy, validators=visited.validators, seen=wording)


def _store(lease: Lease, check: Check, policy: Policy | None, file: Original, document: Document) -> Policy:
    """It is filed as if someone had given the address. The check learns of it at once, in case its worker dies."""
    address = check.watch.address
    task, incoming = ReadDocuments([], address, policy=policy), documents.from_address(address, lambda: file)
    with lease.hold():
        added = documents.store(lease, task, incoming, file, document, ())
        _check_unwatched(check.watch, added.version.policy)
        Watch.objects.filter(pk=check.watch_id).update(policy=added.version.policy)
        if added.is_new:
            check.version = added.version
            check.save(update_fields=["version"])
            follow_new_versions(lease.job.created_by)
            score_changes([added.version.policy.service] * added.replaces, lease.job)
    return added.version.policy


def _check_unwatched(watch: Watch, policy: Policy | None) -> None:
    if policy and (other := Watch.objects.filter(policy=policy).exclude(pk=watch.pk).first()):
        raise BadInput(f"{policy.full_title} is watched already, at {other}. Stop one of the two watches.")


def _wrong_address(watch: Watch, visited: Visited) -> tuple[str, str] | None:
    landed = Validators(*visited.validators).url
    if landed != Validators(*watch.validators).url and (page := wrong_pages.detour(watch.address, landed)):
        return Outcome.WRONG_PAGE, f"It redirects to {page}, {landed}. If the policy has moved, watch its new address."
    return None


def _cut_short(
    visited: Visited, file: Original, document: Document, current: PolicyVersion | None
) -> tuple[str, str] | None:
    if wrong_pages.is_unclosed(bytes(file.data)):
        before = Original.objects.filter(version=current).first() if current else None
        was_closed = before and wrong_pages.HTML_END.search(bytes(before.data))
        if was_closed or not (before or visited.is_framed):
            return Outcome.DOUBTFUL, "Its HTML stops before the end."
    if current and wrong_pages.is_start_of(document.text, current.text, may_be_cut=not visited.is_framed):
        return Outcome.DOUBTFUL, "It is the current version without its end."
    if current and len(document.unread) > len(current.unread):
        return Outcome.DOUBTFUL, "Some of its pages could not be read."
    return None


def _unlike(document: Document, current: PolicyVersion | None) -> tuple[str, str] | None:
    doubt = wrong_pages.doubt_about(document.text, current.text if current else "")
    return (Outcome.DOUBTFUL, f"{doubt}.") if doubt else None
