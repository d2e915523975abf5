"""Policies that someone pasted, uploaded or named by address."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from django.urls import reverse

from annotations.corpus.actions import PASTED, Added, add_document, add_version
from annotations.inference.actions import reader_model, shipped_model
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.corpora import tosdr
from summarizers.corpora.corpus import read_loose_documents
from summarizers.errors import BadInput
from summarizers.text import fetching
from summarizers.text.names import NAME_LENGTH, title_of
from summarizers.text.sources import open_source
from summarizers.types import Contract, Document
from workers.cache import loaded
from workers.handlers.scoring import score_for_reader
from workers.sandbox import sandbox


@dataclass(frozen=True)
class Incoming:
    """`service` is set only where the source itself says whose policy this is."""

    name: str
    read: Callable[[], Document]
    title: str = ""
    service: str = ""


def handle(lease: Lease) -> None:
    """Each document is stored whole or not at all, and one that cannot be read does not stop the others."""
    arguments = lease.job.arguments
    added: list[Added] = []
    problems: list[str] = []
    notes: list[str] = []
    with ExitStack() as stack:
        incoming = list(_incoming(arguments["sources"], arguments["url"], stack, problems, notes))
        for number, one in enumerate(incoming):
            lease.progress(number / (len(incoming) + 1), f"Reading {one.name}")
            try:
                added.append(_store(lease, one, one.read()))
            except BadInput as problem:
                problems.append(str(problem))
    if not added:
        raise BadInput("\n".join(problems or notes))
    follow_new_versions(lease.job.created_by)
    # A neural model belongs on the gpu queue, where the reader will send it.
    if len(added) == 1 and not (model := reader_model()).card.is_neural:
        lease.progress(0.5, "Scoring its sentences")
        score_for_reader(lease, model, [added[0].version.segmentation()])
    links = [
        {
            "text": f"{version.policy.service}: {version.policy}",
            "url": version.get_absolute_url(),
            "note": "" if is_new else "already stored",
        }
        for version, is_new in added
    ]
    url = links[0]["url"] if len(links) == 1 else ""
    if "policy" in arguments:
        url = reverse("workbench:changes", args=[added[0].version.pk]) if added[0].is_new else ""
        notes += ["The text has not changed, so there is no new version."] * (not url)
    lease.succeed(url=url, links=links, problems=problems, notes=notes)
    for source in arguments["sources"]:
        uploads.discard(source)


def warm_up() -> None:
    """Load everything now, so that the first pasted policy is as quick as the second."""
    model = reader_model()
    loaded(shipped_model() if model.card.is_neural else model).assess(
        Contract((sandbox.read(b"Warm up. Then wait.", "warm-up.txt"),))
    )


def _incoming(
    sources: list[uploads.Source], url: str, stack: ExitStack, problems: list[str], notes: list[str]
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
                partial(sandbox.read_file, file),
                title,
                title_of(file.path.parts[0]) if len(file.path.parts) > 1 else "",
            )
    if url:
        address = fetching.parse_address(url)
        path = unquote(address.path or "").strip("/")
        title = (
            title_of(str(PurePosixPath(path).with_suffix("")).replace("/", " "))
            if PurePosixPath(path).stem.strip(".")
            else "Home page"
        )
        if address.query:
            title = f"{title} ({unquote(address.query)})"[:NAME_LENGTH]
        yield Incoming(url, partial(_fetch, url), title, str(address.host).removeprefix("www."))


def _fetch(url: str) -> Document:
    fetched = fetching.fetch(url)
    return sandbox.read(fetched.data, url, fetched.media_type, fetched.encoding)


def _store(lease: Lease, incoming: Incoming, document: Document) -> Added:
    arguments = lease.job.arguments
    if "policy" in arguments:
        with lease.hold():
            return add_version(arguments["policy"], document, incoming.name)
    service = arguments["service"] or incoming.service
    title = arguments["title"] or incoming.title or document.title or "Pasted policy"
    guess = document.title or incoming.title or " ".join(document.text[:200].split()[:8]) + "…"
    known_by = ""
    if not arguments["title"] and incoming.name == arguments["url"]:
        address = fetching.parse_address(incoming.name)
        known_by = f"{address.netloc}{address.request_uri}"
    elif not arguments["title"] and not incoming.title:
        known_by = document.text
    with lease.hold():
        return add_document(
            document,
            incoming.name,
            service=(service or guess)[:NAME_LENGTH],
            title=title,
            service_is_known=bool(service),
            known_by=known_by,
        )
