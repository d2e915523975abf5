import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from django.core.files.base import ContentFile, File
from django.db import transaction

from annotations.accounts.models import User
from annotations.corpus import filing
from annotations.corpus.models import (
    GIVEN_SEGMENTS,
    PACKED_OFFSET,
    Batch,
    Contribution,
    Original,
    Pack,
    Policy,
    PolicyVersion,
    Recording,
    Segmentation,
    Service,
    Structure,
)
from annotations.corpus.tasks import PASTED, ReadDocuments, Reread
from annotations.jobs import uploads
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job
from summarizers.corpora.histories.listing import Entry, ListedPolicy
from summarizers.documents.languages import language_of
from summarizers.documents.packs import decode, pack
from summarizers.documents.sentences import SPLITTER
from summarizers.documents.versions import ReadVersion
from summarizers.errors import BadInput
from summarizers.io.names import key_of
from summarizers.io.sources import is_zip
from summarizers.types import Boundary, Document


class Added(NamedTuple):
    version: PolicyVersion
    is_new: bool
    replaces: bool = False


class Recorded(NamedTuple):
    """A version of a history has a `place` if it lies in a pack, and its document is then only there."""

    entry: Entry
    read: ReadVersion
    place: tuple[int, int] | None


class PackedVersions(NamedTuple):
    versions: list[Recorded]
    data: bytes


def submit_documents(
    user: User, *, text: str = "", documents: Sequence[File] = (), url: str = "", service: str = "", title: str = ""
) -> Job:
    """Hand policies to a worker, to be read, stored and scored."""
    sources = [uploads.keep(file) for file in documents]
    if text:
        sources.append(uploads.keep(ContentFile(text.encode()), PASTED))
    return enqueue(ReadDocuments(sources, url, service, title), user=user)


def submit_version(user: User, policy: Policy, *, text: str = "", documents: Sequence[File] = (), url: str = "") -> Job:
    """Queue one document, which becomes the policy's current version if its text differs."""
    filing.check_may_replace(user, policy, url)
    if len(documents) + bool(text) + bool(url) != 1 or any(is_zip(file.name or "") for file in documents):
        raise BadInput("A version is one document. Give one text, file or address.")
    sources = [uploads.keep(ContentFile(text.encode()), PASTED)] if text else list(map(uploads.keep, documents))
    return enqueue(ReadDocuments(sources, url, policy=policy), user=user)


def submit_rereading(policies: Sequence[Policy], user: User | None, *, inline: bool = False) -> Job:
    """Queue the policies' current versions to be read again, as PrivSum reads today."""
    for policy in policies:
        filing.check_may_replace(user, policy)
    what = policies[0].full_title if len(policies) == 1 else f"{len(policies):,} policies"
    return enqueue(Reread([policy.pk for policy in policies], what), user=user, inline=inline)


def text_hash(document: Document) -> str:
    return hashlib.sha256(document.text.encode()).hexdigest()


def store_version(
    policy: Policy,
    document: Document,
    source: str,
    batch: Batch | None = None,
    splitter: str = SPLITTER,
    reread_from: PolicyVersion | None = None,
) -> PolicyVersion:
    """Store the text and its sentences. The caller makes it the policy's current version."""
    version = PolicyVersion.objects.create(
        policy=policy,
        batch=batch,
        sha256=text_hash(document),
        source=source,
        words=len(document.text.split()),
        english=language_of(document.text) in ("en", None),
        headings=document.headings,
        text=document.text,
    )
    _store_outline(version, document, splitter, reread_from)
    return version


def _store_outline(
    version: PolicyVersion, document: Document, splitter: str, reread_from: PolicyVersion | None = None
) -> None:
    if document.blocks or document.unread or reread_from:
        Structure.objects.create(
            version=version, blocks=document.blocks, unread=document.unread, reread_from=reread_from
        )
    store_segmentation(version, splitter, document.boundaries, primary=True)
    if document.segments:
        store_segmentation(version, GIVEN_SEGMENTS, document.segments, primary=False)


def pack_versions(versions: Sequence[tuple[Entry, ReadVersion]]) -> PackedVersions:
    """The last stays out of the pack, since it may become current. So do any with unread pages, which queries find."""
    inside = [number < len(versions) and not read.unread for number, (_, read) in enumerate(versions, start=1)]
    data, places = pack([read.encoded for _, read in compress(versions, inside)])
    recorded = [
        Recorded(entry, replace(read, encoded=b""), places[read.encoded]) if is_inside else Recorded(entry, read, None)
        for (entry, read), is_inside in zip(versions, inside, strict=True)
    ]
    return PackedVersions(recorded, data if places else b"")


@transaction.atomic
def store_recorded(batch: Batch, listed: ListedPolicy, packed: PackedVersions, source: str) -> None:
    """Add versions of a history to their policy, in the order of their dates. Its latest becomes the current one."""
    named, versions = listed.entries[-1], packed.versions
    service, _ = Service.objects.get_or_create(
        collection=batch.collection, key=listed.service_key, defaults={"name": named.service, "batch": batch}
    )
    policy, _ = service.policies.get_or_create(key=listed.key, defaults={"title": named.title, "batch": batch})
    stored_pack = Pack.objects.create(policy=policy, data=packed.data).pk if packed.data else None
    documents = [None if place else decode(read.encoded) for _, read, place in versions]
    stored = PolicyVersion.objects.bulk_create(
        PolicyVersion(
            policy_id=policy.pk,
            batch_id=batch.pk,
            source=entry.place,
            created=entry.date,
            text=document.text if document else "",
            **{name: getattr(read, name) for name in ("sha256", "words", "english", "headings")},
        )
        for (entry, read, _), document in zip(versions, documents, strict=True)
    )
    recordings, segmentations = [], []
    for version, (entry, read, place), document in zip(stored, versions, documents, strict=True):
        recording = Recording(version_id=version.pk, source=source, digest=entry.digest, technical=entry.technical)
        recording.wording, recording.length = read.wording, read.length
        recordings.append(recording)
        if document:
            _store_outline(version, document, SPLITTER)
        elif place:
            recording.pack_id, (recording.start, recording.end) = stored_pack, place
            outline = {"splitter": SPLITTER, "sentences": read.sentences, "packed": b""}
            segmentations.append(Segmentation(version_id=version.pk, **outline))
    Recording.objects.bulk_create(recordings)
    Segmentation.objects.bulk_create(segmentations)
    _put_in_order(policy)


def _put_in_order(policy: Policy) -> None:
    """A version that arrives late goes between two others, and the next one is then compared with it."""
    rows = list(policy.versions.newest_first().values_list("pk", "recording__wording", "recording__layout_only"))
    turned: dict[bool, list[int]] = {True: [], False: []}
    for (pk, wording, was), (_, before, _) in pairwise(rows):
        if (is_layout_only := bool(wording) and wording == before) != was:
            turned[is_layout_only].append(pk)
    for value, ids in turned.items():
        Recording.objects.filter(pk__in=ids).update(layout_only=value)
    Policy.objects.filter(pk=policy.pk).update(current=rows[0][0])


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
    document: Document,
    source: str,
    *,
    service: str,
    title: str,
    service_is_known: bool,
    path: str = "",
    known_by: str = "",
    user: User | None = None,
    spared: Collection[int] = (),
) -> Added:
    """Store a document outside any dataset. The same service and title again make a new version, if the text differs.

    A guess never joins two documents: every other policy is called "Privacy Policy". So a guessed title comes with the
    `path` of its file, or with what else it is `known_by`, which must also be the same. Nor does it replace someone
    else's policy, or one of the `spared` ones, which came in the same upload.
    """
    sha256, by_hand = text_hash(document), Service.objects.filter(collection=None)
    same_text = PolicyVersion.objects.filter(sha256=sha256, policy__service__collection=None).order_by("-pk")
    if service_is_known:
        owner = filing.service_called(service)
    elif same := next((one for one in same_text if _holds(one, document)), None):
        return Added(same, is_new=False)
    else:
        owner = None
    if owner is None:
        key = filing.free_key(by_hand, key_of(service) if service_is_known else f"{key_of(service)}~{sha256[:12]}")
        owner, _ = by_hand.get_or_create(key=key, defaults={"name": service, "named": service_is_known})
    list(by_hand.select_for_update().filter(pk=owner.pk))
    namesakes, key = filing.policies_called(owner, title), filing.keyed_by(title, known_by) if known_by else ""
    if path:
        namesakes += (same_file := filing.policies_from(owner, path, spared))
        earlier = filing.only_own(same_file, user)
    elif known_by:
        earlier = owner.policies.filter(key__endswith=key[key.rindex("~") :]).first()
    elif user and namesakes and not namesakes[0].is_open_to(user):
        earlier = filing.only_own(filing.policies_numbered(owner, title), user)
    else:
        earlier = next(iter(namesakes), None)
    for policy in filter(None, [earlier, *namesakes]):
        if policy.current and _holds(policy.current, document):
            return Added(policy.current, is_new=False)
    is_refetched = bool(known_by) and "://" in source
    if earlier is None or (user and not earlier.is_open_to(user) and not is_refetched):
        title = title if known_by else filing.free_title(owner, title, path)
        key = filing.free_key(owner.policies.all(), key or key_of(title))
        earlier = Policy.objects.create(service=owner, key=key, title=title, added_by=user)
    return add_version(earlier.pk, document, source, user)


@transaction.atomic
def add_version(policy_id: int, document: Document, source: str, user: User | None = None) -> Added:
    """The same text in another layout is no new version, since the policy has not changed."""
    policy = _locked(policy_id)
    if policy.current and _holds(policy.current, document):
        return Added(policy.current, is_new=False)
    return _make_current(store_version(policy, document, source), user)


@transaction.atomic
def copy_version(version: PolicyVersion, policy_id: int, user: User | None) -> Added:
    """Make the version's text, sentences, structure and file the policy's current ones, unless they are already."""
    policy, segmentation = _locked(policy_id), version.segmentation()
    document = segmentation.document()
    if policy.current and policy.current.segmentation().document() == document:
        return Added(policy.current, is_new=False)
    copy = store_version(policy, document, version.source, splitter=segmentation.splitter)
    _copy_original(version, copy)
    return _make_current(copy, user)


@transaction.atomic
def add_rereading(version: PolicyVersion, document: Document, user: User | None) -> Added:
    """Store what the version's file gives now, if its text, sentences or structure differ."""
    policy = _locked(version.policy_id)
    if policy.current_id != version.pk:
        raise BadInput(f"{policy.full_title} got a new version while it was being read, so it was left as it is.")
    if replace(document, title="") == version.segmentation().document():
        return Added(version, is_new=False)
    reread = store_version(policy, document, version.source, reread_from=version)
    _copy_original(version, reread)
    return _make_current(reread, user)


def keep_original(added: Added, original: Original, document: Document, user: User | None) -> None:
    """A text that is stored already takes a file with the structure that it lacks, from whoever could replace it."""
    version = original.version = added.version
    is_wanted = document.blocks and not version.blocks
    if added.is_new or (is_wanted and (user is None or version.policy.is_open_to(user))):
        original.save()


def _holds(version: PolicyVersion, document: Document) -> bool:
    """A text with pages missing is never passed off as a complete one that is stored."""
    return version.sha256 == text_hash(document) and version.unread == document.unread


def _locked(policy_id: int) -> Policy:
    if policy := Policy.objects.select_for_update().filter(pk=policy_id).first():
        return policy
    raise BadInput("That policy has been deleted. Add the text as a new one.")


def _copy_original(version: PolicyVersion, copy: PolicyVersion) -> None:
    if original := Original.objects.filter(version=version).first():
        original.version = copy
        original.save(force_insert=True)


def _make_current(version: PolicyVersion, user: User | None) -> Added:
    policy = version.policy
    replaces, policy.current = policy.current_id is not None, version
    policy.save(update_fields=["current"])
    if user:
        Contribution.objects.create(version=version, user=user)
    return Added(version, is_new=True, replaces=replaces)
