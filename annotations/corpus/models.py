from functools import cached_property
from typing import Any, Self

import numpy as np
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from annotations.accounts.models import User
from annotations.corpus.fields import VersionText
from annotations.jobs.models import Job
from summarizers.documents.packs import unpack
from summarizers.types import Block, Boundary, Cell, Document, Heading

PACKED_OFFSET = "<i4"
# The splitter of the segments that a version's source gave it.
GIVEN_SEGMENTS = "given-segments"
PUBLISHED = Q(batch=None) | Q(batch__published=True)


class Collection(models.Model):
    """A collection holds the services of one dataset. Two datasets may each have a "Spotify", with its own text and
    labels.
    """

    name = models.CharField(max_length=100, unique=True)
    invented = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Batch(models.Model):
    """A batch holds the rows of one import, which stay hidden until it is published."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="batches")
    job = models.ForeignKey(Job, models.SET_NULL, null=True)
    lease = models.UUIDField(null=True)
    published = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection"], condition=Q(published=False), name="one_import_at_a_time")
        ]

    def __str__(self) -> str:
        return f"Import {self.pk}"


class ServiceQuerySet(models.QuerySet["Service"]):
    def published(self) -> Self:
        return self.filter(PUBLISHED)

    def standing(self) -> Self:
        """Leave out services whose every policy an import has withdrawn. Earlier snapshots still refer to them."""
        own = Policy.objects.filter(PUBLISHED, service=models.OuterRef("pk"))
        return self.filter(models.Exists(own.exclude(current=None)) | ~models.Exists(own))


class Service(models.Model):
    """A service without a collection was added by hand."""

    collection = models.ForeignKey(Collection, models.CASCADE, null=True, related_name="services")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True)
    key = models.CharField(max_length=250)
    name = models.CharField(max_length=200)
    url = models.TextField(blank=True)
    split_group = models.CharField(max_length=200, blank=True)
    # Set where its source publishes folds.
    fold = models.PositiveSmallIntegerField(null=True)
    # Whether its labellers read all of it, so that a sentence without a label is known to be neutral.
    read_whole = models.BooleanField(default=False)
    # False while no one has said whose its policy is.
    named = models.BooleanField(default=True)

    objects = ServiceQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "key"], name="one_service_per_key"),
            models.UniqueConstraint(fields=["key"], condition=Q(collection=None), name="one_added_service_per_key"),
        ]
        indexes = [
            models.Index(F("collection").desc(), Lower("name"), name="services_by_dataset"),
            models.Index(Lower("name"), "id", name="services_by_name"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus:service", args=[self.pk])

    def is_open_to(self, user: User) -> bool:
        """Say whether the user may rename the service."""
        return not self.collection_id and (user.is_staff or not self.policies.exclude(added_by=user).exists())


class Policy(models.Model):
    """A policy has no `current` version only while the import that brings it is hidden."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="policies")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True)
    key = models.CharField(max_length=200)
    title = models.CharField(max_length=200)
    current = models.OneToOneField("PolicyVersion", models.SET_NULL, null=True, related_name="+")
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # An earlier policy with most of its sentences, until someone says whether this is a version of that.
    resembles = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "key"], name="one_policy_per_key")]

    def __str__(self) -> str:
        return self.title

    @property
    def full_title(self) -> str:
        return self.title if self.title == self.service.name else f"{self.service}: {self}"

    def is_open_to(self, user: User) -> bool:
        """Say whether the user may rename the policy, or replace its text by one of their own."""
        return not self.service.collection_id and (user.is_staff or self.added_by_id == user.pk)


class Immutable(models.Model):
    """Labels and scores point into these rows by offset, so they are never edited."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A {type(self).__name__} cannot be changed. Store a new one.")
        super().save(*args, **kwargs)


class VersionQuerySet(models.QuerySet["PolicyVersion"]):
    def published(self) -> Self:
        return self.filter(PUBLISHED)

    def newest_first(self) -> Self:
        """A history's versions go by their dates, and any others by when they were stored."""
        recorded = models.Case(models.When(recording__isnull=False, then="created"))
        return self.order_by(recorded.desc(nulls_last=True), "-id")

    def before(self, version: "PolicyVersion") -> Self:
        earlier = Q(pk__lt=version.pk)
        if hasattr(version, "recording"):
            earlier = Q(created__lt=version.created) | (Q(created=version.created) & earlier)
        return self.filter(earlier, policy=version.policy_id).newest_first()


class PolicyVersion(Immutable):
    """A version that came from a history was `created` when the archive recorded it.

    If it has never been current, its text, sentences and blocks may lie in a `Pack`. Attributes give them all the same.
    SQL sees only an empty text, so a query may read the text of only those that are or were current.
    """

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="versions")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True)
    sha256 = models.CharField(max_length=64, db_index=True)
    source = models.TextField()
    words = models.PositiveIntegerField()
    english = models.BooleanField()
    created = models.DateTimeField(default=timezone.now)
    headings = models.JSONField()
    # Last, because SQLite reads through a long value to reach the columns after it.
    text = VersionText()

    objects = VersionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.sha256[:12]

    def get_absolute_url(self) -> str:
        return reverse("inference:read-version", args=[self.pk])

    @property
    def address(self) -> str:
        """Return the address that the version was fetched from, if it was."""
        return self.source if self.source.lower().startswith(("http://", "https://")) else ""

    @cached_property
    def unpacked(self) -> Document | None:
        """Return None unless the version lies in a pack."""
        if self.__dict__.get("text"):
            return None
        recordings = Recording.objects.filter(version=self, pack__isnull=False)
        found = recordings.values_list("pack__data", "start", "end").first()
        return unpack(bytes(found[0]), found[1], found[2]) if found else None

    @property
    def blocks(self) -> tuple[Block, ...]:
        if not hasattr(self, "structure"):
            return self.unpacked.blocks if self.unpacked else ()
        stored = map(Block._make, self.structure.blocks)
        return tuple(block._replace(cells=tuple(map(Cell._make, block.cells))) for block in stored)

    @property
    def unread(self) -> tuple[int, ...]:
        return tuple(self.structure.unread) if hasattr(self, "structure") else ()

    @property
    def reread_from(self) -> int | None:
        """Return the id of the version whose file was read again to make this one."""
        return self.structure.reread_from_id if hasattr(self, "structure") else None

    def segmentation(self) -> "Segmentation":
        return self.segmentations.filter(primary=True).latest("id")


class Contribution(models.Model):
    """A contribution says who added a version by hand. As a column of the version, it would come after the text."""

    version = models.OneToOneField(PolicyVersion, models.CASCADE, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.user)


class Pack(Immutable):
    """A pack holds earlier versions of one policy, as `summarizers.documents.packs` writes them."""

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="packs")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Pack {self.pk}"


class Recording(models.Model):
    """A recording says how a history had a version: in the `source` with this key, as the content with this `digest`.

    `wording` and `length` are those of `ReadVersion`. It is `layout_only` if the version before has the same wording,
    and `technical` if the archive says that it only changed how it extracts the page. If it lies in a `pack`, it is
    there from `start` to `end`.
    """

    version = models.OneToOneField(PolicyVersion, models.CASCADE, primary_key=True)
    source = models.TextField()
    digest = models.CharField(max_length=64)
    wording = models.CharField(max_length=32, blank=True)
    length = models.PositiveIntegerField()
    layout_only = models.BooleanField(default=False)
    technical = models.BooleanField()
    pack = models.ForeignKey(Pack, models.RESTRICT, null=True, related_name="+")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.digest[:12]


class Structure(Immutable):
    """A structure is what a reader found beside a version's text. Plain text usually has none."""

    version = models.OneToOneField(PolicyVersion, models.CASCADE, primary_key=True)
    reread_from = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    unread = models.JSONField()
    blocks = models.JSONField()

    def __str__(self) -> str:
        return str(self.version)


class Original(models.Model):
    """An original is the file that a version was read from. As a row, it is deleted and backed up with its version."""

    version = models.OneToOneField(PolicyVersion, models.CASCADE, primary_key=True)
    name = models.TextField()
    media_type = models.TextField(blank=True)
    encoding = models.TextField(blank=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.name


class Segmentation(Immutable):
    """A segmentation packs a version's sentences by one splitter, as a start, an end and a lead-in for each."""

    version = models.ForeignKey(PolicyVersion, models.CASCADE, related_name="segmentations")
    splitter = models.CharField(max_length=100)
    # False for segments, and for sentences that were made only for a publication's protocol.
    primary = models.BooleanField(default=True)
    sentences = models.PositiveIntegerField()
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "splitter"], name="one_segmentation_per_splitter")]

    def __str__(self) -> str:
        return self.splitter

    @property
    def boundaries(self) -> tuple[Boundary, ...]:
        if not self.packed and self.sentences and self.version.unpacked:
            return self.version.unpacked.boundaries
        return tuple(map(Boundary._make, np.frombuffer(self.packed, PACKED_OFFSET).reshape(-1, 3).tolist()))

    def document(self) -> Document:
        version, headings = self.version, tuple(map(Heading._make, self.version.headings))
        return Document(version.text, headings, self.boundaries, blocks=version.blocks, unread=version.unread)
