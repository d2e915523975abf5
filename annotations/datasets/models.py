from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.corpus.models import Batch, Collection, Immutable, PolicyVersion, Segmentation, Service
from annotations.jobs.models import Job
from summarizers.corpora.credits import Credit
from summarizers.corpora.folds import LOCKED, WITHHELD
from summarizers.documents import failed_pages
from summarizers.types import Case, Scheme

ALIGNERS = {
    "locate": "Locate each quote in the text, and fall back on word overlap",
    "jaccard": "Word overlap alone, as in Keymanesh et al.",
}
# Among a snapshot's contracts, those with a label of any kind or a written reference.
JUDGED = models.Q(labelled__gt=0) | models.Q(categorised__gt=0) | models.Q(references__gt=0)


class Dataset(models.Model):
    collection = models.OneToOneField(Collection, models.CASCADE)
    aligner = models.CharField(max_length=20, choices=ALIGNERS)
    # Who labelled it, and under what licence. Models trained on it carry this on their cards.
    credit = models.TextField(blank=True)
    # The fields of a `Credit` for each corpus that was imported into it.
    sources = models.JSONField(default=list)
    # The keys of the services in its test split, which are set once, and how many experiments have been tested on it.
    locked = models.JSONField(default=list)
    test_runs = models.PositiveIntegerField(default=0)
    # Made by a test-set project: all of it is locked, and nothing else may be added.
    is_test_set = models.BooleanField(default=False)
    # For each finding, how many of the points in force have it, and how many of those are risky.
    tallies = models.JSONField(default=dict)
    # It counts its changes. `snapshot` was equal to it at `snapshot_revision`, and need not be the newest.
    revision = models.PositiveIntegerField(default=0)
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="+")
    snapshot_revision = models.PositiveIntegerField(default=0)
    # It holds dated versions, and takes no other import. `unfinished` names the sources of which only part is stored.
    is_history = models.BooleanField(default=False)
    unfinished = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.collection.name

    def get_absolute_url(self) -> str:
        return reverse("datasets:dataset", args=[self.pk])

    @property
    def credits(self) -> list[Credit]:
        return [Credit(**source) for source in self.sources]

    @property
    def current_snapshot(self) -> "Snapshot | None":
        """A dataset has no current snapshot between a change and the snapshot that follows it."""
        return self.snapshot if self.snapshot_revision == self.revision else None

    @property
    def state(self) -> str:
        """A preview is valid only while this state lasts."""
        return f"{self.pk}.{self.revision}"


class Source(models.Model):
    """A source is a file, folder or download that a dataset is imported from. Importing it again replaces all that it
    said.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imported_from")
    key = models.TextField()
    name = models.TextField()
    imported = models.DateTimeField()
    # The fields of each case that its labels name, of each that it lists, and of the scheme of its categories.
    implied_cases = models.JSONField(default=list)
    stated_cases = models.JSONField(default=list)
    scheme_json = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="one_source_per_key")]

    def __str__(self) -> str:
        return self.name


class Statement(models.Model):
    """A statement is what the source with this key last said of a service. Of two, the one with the higher id lies on
    top.
    """

    service = models.ForeignKey(Service, models.CASCADE, related_name="statements")
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="+")
    source = models.TextField()
    details = models.JSONField(default=dict)
    points = models.JSONField(default=list)
    refreshed = models.JSONField(default=list)
    plain = models.JSONField(default=dict, db_default={})

    def __str__(self) -> str:
        return self.source


class StoredLayer(models.Model):
    """A stored layer has the fields of a `Layer`: what a statement says of one document."""

    statement = models.ForeignKey(Statement, models.CASCADE, related_name="layers")
    version = models.ForeignKey(PolicyVersion, models.CASCADE, related_name="+")
    whole = models.BooleanField()
    settled = models.BooleanField()
    exported = models.BooleanField()
    marks = models.JSONField()
    rows = models.JSONField()

    def __str__(self) -> str:
        return f"Layer {self.pk}"


class WrittenReference(Immutable):
    """A row has the fields of a `Written`. It is part of a source's `statement`, or of what a `project` last handed
    over to a `dataset`, and then it may take the place of the reference whose text it `replaces`.
    """

    service = models.ForeignKey(Service, models.CASCADE, related_name="references")
    statement = models.ForeignKey(Statement, models.CASCADE, null=True, related_name="references")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="released_references")
    project = models.PositiveBigIntegerField(null=True)
    replaces = models.TextField(blank=True)
    author = models.CharField(max_length=200, blank=True)
    origin = models.CharField(max_length=12)
    document = models.CharField(max_length=200, blank=True)
    start = models.PositiveIntegerField(null=True)
    about = models.CharField(max_length=64, blank=True)
    clause = models.TextField(blank=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class Import(models.Model):
    """An import is recorded, with its report, if it changed its dataset."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    job = models.ForeignKey(Job, models.SET_NULL, null=True)
    source = models.TextField()
    report = models.JSONField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.source


class Reason(models.TextChoices):
    ERROR_PAGE = failed_pages.ERROR_PAGE, "Error page"
    BOT_WALL = failed_pages.BOT_WALL, "Bot wall"
    STUB = failed_pages.STUB, "Hardly any text"
    UNREADABLE = "unreadable", "Empty or unreadable"
    REMOVED = "removed", "Removed from the archive"
    FUTURE = "future", "Dated in the future"


class SetAside(models.Model):
    """A row is a record of a history that did not become a version. Its policy may have no version at all."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="set_aside")
    service_key = models.CharField(max_length=200)
    policy_key = models.CharField(max_length=200)
    service = models.CharField(max_length=200)
    title = models.CharField(max_length=200)
    date = models.DateTimeField()
    digest = models.CharField(max_length=64, blank=True)
    source = models.TextField()
    reason = models.CharField(max_length=20, choices=Reason)
    excerpt = models.TextField(blank=True)

    class Meta:
        ordering = ["service_key", "policy_key", "date", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "service_key", "policy_key", "date", "digest"], name="set_aside_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.service}: {self.title}, {self.date:%Y-%m-%d}"


class ReleasedLabels(models.Model):
    """A row holds a project's resolved labels on one policy, as last released. The policy may be another dataset's."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="releases")
    project = models.PositiveBigIntegerField()
    segmentation = models.ForeignKey(Segmentation, models.PROTECT, related_name="+")
    # The model or experiment that decided what was read, and the model whose suggestions were on screen.
    chosen_by = models.TextField(blank=True)
    suggested_by = models.TextField(blank=True)
    # None for ToS;DR's classes.
    scheme_json = models.JSONField(null=True)
    cases = models.JSONField(default=list)
    # The fields of a `Resolved` for each sentence or segment.
    labels = models.JSONField()
    # The fields of a `Voted` for every annotator's label and every ruling, on disputed items too.
    votes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Released labels {self.pk}"


@dataclass(frozen=True)
class Fold:
    number: int
    services: int
    groups: int
    documents: int
    sentences: int
    labelled: int
    risky: int
    categorised: int
    judged: int
    references: int = 0

    @property
    def name(self) -> str:
        return fold_name(self.number)


@dataclass(frozen=True)
class Totals:
    """Totals are added up when a snapshot is taken. `parts` are those of a published split, with "" for none."""

    folds: list[Fold]
    classes: dict[str, int]
    categories: dict[str, int]
    origins: dict[str, int]
    annotators: int
    parts: list[str]
    bias: list[str]

    @property
    def sizes(self) -> dict[str, int]:
        names = ("services", "documents", "sentences", "labelled", "risky", "categorised")
        return {name: sum(getattr(fold, name) for fold in self.folds) for name in names}

    @property
    def judged(self) -> int:
        return sum(fold.judged for fold in self.folds)

    @property
    def references(self) -> int:
        return sum(fold.references for fold in self.folds)


class Snapshot(Immutable):
    """`content` is the hash of its texts, sentences and labels, and `hash` covers its groups and folds as well.

    `provenance` is the hash of what else an export shows, such as the spans behind the labels. It enters `hash` only
    to tell a snapshot from an earlier one, so the hash of a corpus that is imported once is that on any model's card.
    """

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="snapshots")
    content = models.CharField(max_length=64)
    provenance = models.CharField(max_length=64, default="")
    hash = models.CharField(max_length=64)
    # Empty, or the publication whose splitter and aligner it was made with.
    protocol = models.CharField(max_length=40, blank=True)
    cases = models.JSONField()
    # The categories of its segments, if any has some.
    scheme_json = models.JSONField(null=True)
    # Those of its dataset and of the datasets that it borrows from. No part of the hash, so a credit can be corrected.
    sources = models.JSONField(default=list)
    totals_json = models.JSONField(default=dict)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "hash"], name="one_snapshot_per_hash")]

    def __str__(self) -> str:
        return self.hash[:12]

    def get_absolute_url(self) -> str:
        return reverse("datasets:snapshot", args=[self.pk])

    @cached_property
    def totals(self) -> Totals:
        return Totals(**self.totals_json | {"folds": [Fold(**fold) for fold in self.totals_json["folds"]]})

    @cached_property
    def cases_by_key(self) -> dict[str, Case]:
        return {case["key"]: Case(**case) for case in self.cases}

    @property
    def credits(self) -> list[Credit]:
        return [Credit(**source) for source in self.sources]

    @property
    def scheme(self) -> Scheme | None:
        stored = self.scheme_json
        return Scheme(stored["key"], stored["title"], tuple(stored["categories"])) if stored else None


class FrozenContract(Immutable):
    """A frozen contract is one service in a snapshot. `judgements` holds a sentence number, a class, the risky cases
    and the others.
    """

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="contracts")
    service = models.ForeignKey(Service, models.PROTECT)
    group = models.CharField(max_length=250)
    fold = models.SmallIntegerField()
    sentences = models.PositiveIntegerField()
    labelled = models.PositiveIntegerField()
    risky = models.PositiveIntegerField()
    segmentations = models.JSONField()
    judgements = models.JSONField()
    plain = models.JSONField()
    # How many segments have resolved categories, and the fields of each.
    categorised = models.PositiveIntegerField(default=0)
    segments = models.JSONField(default=list)
    # How many sentences have a label of any kind: a class, or the categories of their segment.
    judged = models.PositiveIntegerField(default=0)
    # Where projects labelled it: for each policy the sentences that were read and its total, and what steered that.
    read = models.JSONField(default=list)
    chosen_by = models.JSONField(default=list)
    suggested_by = models.JSONField(default=list)
    # The origin of each judgement and of each segment's categories. Then the labels behind them: for each its document,
    # start, end, class, case, categories, origin and its author's pseudonym.
    origins = models.JSONField(default=list)
    segment_origins = models.JSONField(default=list)
    spans = models.JSONField(default=list)
    # How many written references it has, and the fields of each `Reference`.
    references = models.PositiveIntegerField(default=0)
    written = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "service"], name="one_contract_per_service")]

    def __str__(self) -> str:
        return self.service.name

    @property
    def fold_name(self) -> str:
        return fold_name(self.fold)

    @property
    def sentences_read(self) -> int:
        return sum(read for read, _ in self.read)


def fold_name(fold: int) -> str:
    return {LOCKED: "Test", WITHHELD: "Withheld"}.get(fold, str(fold + 1))
