from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from django.core.files.base import ContentFile
from django.urls import reverse

from annotations.accounts.models import User
from annotations.corpus.actions import Added, add_document, add_version, keep_original
from annotations.corpus.filing import UNNAMED, lookalike, policy_at
from annotations.corpus.models import Original, Policy, PolicyVersion
from annotations.corpus.tasks import PASTED, Fetch, ReadDocuments
from annotations.inference.actions import reader_model, shipped_model
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.jobs.models import Job, Status
from annotations.operations import audit
from annotations.trends.actions import score_changes
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.corpora.corpus import read_loose_documents
from summarizers.corpora.formats import tosdr
from summarizers.errors import BadInput
from summarizers.io import fetching
from summarizers.io.decoding import clean
from summarizers.io.names import NAME_LENGTH, title_of
from summarizers.io.sources import SourceFile, open_source
from summarizers.systems.reading import unread_warning
from summarizers.systems.risk.readability import Unreadable
from summarizers.types import Contract, Document
from workers.cache import loaded
from workers.handlers.scoring import score_for_reader
from workers.sandbox import sandbox


@dataclass(frozen=True)
class Incoming:
    """`service` is set only where the source itself says whose policy this is, and `path` only for a file."""

    name: str
    load: Callable[[], Original]
    title: str = ""
    service: str = ""
    path: str = ""


def handle(lease: Lease, task: ReadDocuments) -> None:
    """Each document is stored whole or not at all, and one that cannot be read does not stop the others."""
    fetch = lease.job.children.first()
    if task.url and fetch is None:
        lease.fan_out([Fetch(task.url)])
        return
    if fetch and fetch.is_unfinished and not lease.children_succeeded():
        return
    added: list[Added] = []
    problems: list[str] = []
    notes: list[str] = []
    with ExitStack() as stack:
        incoming = list(_incoming(task.sources, stack, problems, notes))
        incoming += [from_address(task.url, partial(_fetched, fetch, task.url))] if fetch else []
        for number, one in enumerate(incoming):
            lease.progress(number / (len(incoming) + 1), f"Reading {one.name}")
            try:
                file = one.load()
                document = sandbox.read(bytes(file.data), file.name, file.media_type, file.encoding or None)
                added.append(store(lease, task, one, file, document, {one.version.policy_id for one in added}))
                notes += [f"{one.name} {unread_warning(document.unread)}"] if document.unread else []
            except BadInput as problem:
                problems.append(str(problem))
    if not added:
        raise BadInput("\n".join(problems or notes))
    follow_new_versions(lease.job.created_by)
    score_changes([one.version.policy.service for one in added if one.replaces], lease.job)
    if len(incoming) == 1 and added[0].is_new and not added[0].replaces:
        policy = added[0].version.policy
        Policy.objects.filter(pk=policy.pk).update(resembles=lookalike(policy, document))
    if len(added) == 1:
        score(lease, added[0].version)
    links = [
        {
            "text": version.policy.full_title,
            "url": version.get_absolute_url(),
            "note": "a new version" if replaces else "" if is_new else "already stored",
        }
        for version, is_new, replaces in added
    ]
    url = links[0]["url"] if len(links) == 1 else ""
    if len(added) == 1 and added[0].replaces:
        url = reverse("workbench:changes", args=[added[0].version.pk])
    elif task.policy and not added[0].is_new:
        url = ""
        notes.append("The text has not changed, so there is no new version.")
    lease.succeed(url=url, links=links, problems=problems, notes=notes)
    for source in [*task.sources, *([fetch.result["source"]] if fetch and fetch.result else [])]:
        uploads.discard(source)


def handle_fetch(lease: Lease, task: Fetch) -> None:
    """A fetch only waits for the network, so a worker runs it beside its other work."""
    fetched = fetching.fetch(task.url)
    lease.renew()
    source = uploads.keep(ContentFile(fetched.data), task.url)
    lease.succeed(source=source, media_type=fetched.media_type, encoding=fetched.encoding)


def score(lease: Lease, version: PolicyVersion) -> None:
    """A neural model belongs on the gpu queue, where the reader will send it."""
    if not (model := reader_model()).card.is_neural:
        lease.progress(0.5, "Scoring its sentences")
        with suppress(Unreadable):  # It is stored all the same, and the reader names a model that can read it.
            score_for_reader(lease, model, [version.segmentation()])


def warm_up() -> None:
    """Load everything now, so that the first pasted policy is as quick as the second."""
    model = reader_model()
    loaded(shipped_model() if model.card.is_neural else model).assess(
        Contract((sandbox.read(b"Warm up. Then wait.", "warm-up.txt"),))
    )


def _incoming(
    sources: list[uploads.Source], stack: ExitStack, problems: list[str], notes: list[str]
) -> Iterator[Incoming]:
    for source in sources:
        try:
            files = stack.enter_context(open_source(stack.enter_context(uploads.on_disk(source)), source["name"]))
            if len(files) > 1 and tosdr.has_points(files):
                raise BadInput(
                    f"{source['name']} holds a points.csv. Import it on the Datasets page, which keeps its labels."
                )
            corpus = read_loose_documents(files)
        except BadInput as problem:
            problems.append(str(problem))
            continue
        notes += corpus.notes
        for file in (file for service in corpus.services.values() for file in service.documents.values()):
            title = "" if file.name == PASTED else title_of(file.path.stem)
            yield Incoming(
                file.name,
                partial(_uploaded, file),
                title,
                title_of(file.path.parts[0]) if len(file.path.parts) > 1 else "",
                "" if file.name == PASTED else str(file.path),
            )


def from_address(url: str, load: Callable[[], Original]) -> Incoming:
    address = fetching.parse_address(url)
    path = unquote(address.path or "").strip("/")
    title = (
        title_of(str(PurePosixPath(path).with_suffix("")).replace("/", " "))
        if PurePosixPath(path).stem.strip(".")
        else "Home page"
    )
    if address.query:
        title = f"{title} ({unquote(address.query)})"[:NAME_LENGTH]
    return Incoming(url, load, title, str(address.host).removeprefix("www."))


def _uploaded(file: SourceFile) -> Original:
    return Original(name=file.name, data=file.read())


def _fetched(fetch: Job, url: str) -> Original:
    if fetch.status != Status.SUCCEEDED:
        raise BadInput(fetch.error or f"Fetching {url} was cancelled.")
    with uploads.on_disk(fetch.result["source"]) as path:
        media_type, encoding = (clean(fetch.result[name] or "") for name in ("media_type", "encoding"))
        return Original(name=url, media_type=media_type, encoding=encoding, data=path.read_bytes())


def store(
    lease: Lease, task: ReadDocuments, incoming: Incoming, file: Original, document: Document, spared: Collection[int]
) -> Added:
    with lease.hold():
        added = _filed(task, lease.job.created_by, incoming, document, spared)
        keep_original(added, file, document, lease.job.created_by)
        if added.replaces and (user := lease.job.created_by):
            audit.record(user.username, f"Gave {added.version.policy.full_title} a new version")
        return added


def _filed(
    task: ReadDocuments, user: User | None, incoming: Incoming, document: Document, spared: Collection[int]
) -> Added:
    is_fetched = incoming.name == task.url
    if task.policy:
        return add_version(task.policy.pk, document, incoming.name, user)
    if is_fetched and not (task.service or task.title) and (policy := policy_at(incoming.name)):
        return add_version(policy.pk, document, incoming.name, user)
    service, known_by = task.service or incoming.service, ""
    if not task.title and is_fetched:
        address = fetching.parse_address(incoming.name)
        known_by = f"{address.netloc}{address.request_uri}"
    elif not task.title and not incoming.title:
        known_by = document.text
    opening = " ".join(document.text[:150].split()[:8]) + "…"
    return add_document(
        document,
        incoming.name,
        service=(service or incoming.title or UNNAMED)[:NAME_LENGTH],
        title=task.title or incoming.title or document.title or opening,
        service_is_known=bool(service),
        path="" if task.title else incoming.path,
        known_by=known_by,
        user=user,
        spared=spared,
    )
