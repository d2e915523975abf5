import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.core.files.base import ContentFile, File
from django.db import transaction

from annotations.accounts.models import User
from annotations.corpus.models import GIVEN_SEGMENTS, PACKED_OFFSET, Batch, Policy, PolicyVersion, Segmentation, Service
from annotations.jobs import uploads
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from summarizers.errors import BadInput
from summarizers.text.names import key_of
from summarizers.text.sentences import SPLITTER
from summarizers.text.sources import is_zip
from summarizers.text.words import looks_english
from summarizers.types import Boundary, Document

PASTED = "The pasted text"


class Added(NamedTuple):
    version: PolicyVersion
    is_new: bool


def submit_documents(
    user: User, *, text: str = "", documents: Sequence[File] = (), url: str = "", service: str = "", title: str = ""
) -> Job:
    """Hand policies to a worker, to be read, stored and scored."""
    sources = [uploads.keep(file) for file in documents]
    if text:
        sources.append(uploads.keep(ContentFile(text.encode()), PASTED))
    names = [source["name"] for source in sources] + [url] * bool(url)
    what = f"{len(names)} documents" if len(names) > 1 else "a pasted policy" if text else names[0]
    queue = "cpu" if len(names) > 5 or any(map(is_zip, names)) else "quick"
    arguments = {"sources": sources, "url": url, "service": service, "title": title}
    return enqueue("documents", f"Read {what}", arguments, queue=queue, user=user)


def submit_version(user: User, policy: Policy, *, text: str = "", documents: Sequence[File] = (), url: str = "") -> Job:
    """One document, which becomes the policy's current version if its text differs."""
    if policy.service.collection_id:
        raise BadInput(f"{policy} belongs to a dataset. Import the dataset again to give it a new version.")
    if len(documents) + bool(text) + bool(url) != 1 or any(is_zip(file.name or "") for file in documents):
        raise BadInput("A version is one document. Give one text, file or address.")
    sources = [uploads.keep(ContentFile(text.encode()), PASTED)] if text else list(map(uploads.keep, documents))
    arguments = {"sources": sources, "url": url, "service": "", "title": "", "policy": policy.pk}
    return enqueue("documents", f"Read a new version of {policy}", arguments, queue="quick", user=user)


def text_hash(document: Document) -> str:
    return hashlib.sha256(document.text.encode()).hexdigest()


def store_version(
    policy: Policy, document: Document, source: str, batch: Batch | None = None, splitter: str = SPLITTER
) -> PolicyVersion:
    """Store the text and its sentences. The caller makes it the policy's current version."""
    version = PolicyVersion.objects.create(
        policy=policy,
        batch=batch,
        sha256=text_hash(document),
        source=source,
        words=len(document.text.split()),
        english=looks_english(document.text),
        headings=document.headings,
        text=document.text,
    )
    store_segmentation(version, splitter, document.boundaries, primary=True)
    if document.segments:
        store_segmentation(version, GIVEN_SEGMENTS, document.segments, primary=False)
    return version


def store_segmentation(
    version: PolicyVersion, splitter: str, boundaries: Sequence[Boundary], *, primary: bool
) -> Segmentation:
    details = {
        "sentences": len(boundaries),
        "packed": np.array(boundaries, dtype=PACKED_OFFSET).tobytes(),
        "primary": primary,
    }
    segmentation, _ = Segmentation.objects.get_or_create(version=version, splitter=splitter, defaults=details)
    segmentation.version = version
    return segmentation


@transaction.atomic
def add_document(
    document: Document, source: str, *, service: str, title: str, service_is_known: bool, known_by: str = ""
) -> Added:
    """Store a document outside any dataset. The same service and title again make a new version, if the text differs.

    A service name that is only a guess never joins two documents: every other policy is called "Privacy Policy".
    Nor does a guessed title. It comes with `known_by`, such as an address, which must also be the same.
    """
    sha256, key = text_hash(document), key_of(service)
    if not service_is_known:
        if same := PolicyVersion.objects.filter(sha256=sha256, policy__service__collection=None).first():
            return Added(same, is_new=False)
        key = f"{key}~{sha256[:12]}"
    owner, _ = Service.objects.get_or_create(collection=None, key=key, defaults={"name": service})
    policy_key = key_of(title)
    if known_by:
        policy_key = f"{policy_key[:100]}~{hashlib.sha256(known_by.encode()).hexdigest()[:12]}"
    policy, _ = Policy.objects.get_or_create(service=owner, key=policy_key, defaults={"title": title})
    return add_version(policy.pk, document, source)


@transaction.atomic
def add_version(policy_id: int, document: Document, source: str) -> Added:
    policy = Policy.objects.select_for_update().get(pk=policy_id)
    if policy.current and policy.current.sha256 == text_hash(document):
        return Added(policy.current, is_new=False)
    policy.current = version = store_version(policy, document, source)
    policy.save(update_fields=["current"])
    return Added(version, is_new=True)
