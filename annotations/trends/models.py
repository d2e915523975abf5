from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.accounts.models import User
from annotations.corpus.models import Policy, PolicyVersion, Service
from annotations.datasets.models import Dataset
from annotations.inference.models import PracticeModel, RiskModel
from annotations.jobs.models import Job
from annotations.own_cases.models import OwnCase
from summarizers.trends.findings import OWN, Subject, practice_subjects, risk_subjects
from summarizers.trends.results import Prevalence


def clause_url(version: int, start: int) -> str:
    return f"{reverse('inference:read-version', args=[version])}#at-{version}-{start}"


def own_subject(case: OwnCase) -> Subject:
    return Subject(f"{OWN}{case.pk}", case.line, "Own cases", case.classification)


def _version_key() -> models.ForeignKey[PolicyVersion, PolicyVersion]:
    """A version goes only with its policy, which takes these rows too. So the column needs no index."""
    return models.ForeignKey(PolicyVersion, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")


class Scan(models.Model):
    """A scan is one model's reading of policies. Its `signature` changes with whatever could change a finding."""

    signature = models.CharField(max_length=64, unique=True)
    model = models.ForeignKey(RiskModel, models.CASCADE, null=True, related_name="+")
    classifier = models.ForeignKey(PracticeModel, models.CASCADE, null=True, related_name="+")
    own_case = models.ForeignKey(OwnCase, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"the own case “{self.own_case}”" if self.own_case else f"the model “{self.model or self.classifier}”"

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        subjects = risk_subjects(self.model.card) if self.model else []
        subjects += practice_subjects(self.classifier.card.categories) if self.classifier else []
        subjects += [own_subject(self.own_case)] if self.own_case else []
        return {subject.key: subject for subject in subjects}

    @property
    def is_neural(self) -> bool:
        return any(one.card.is_neural for one in (self.model, self.classifier) if one)


class Course(models.Model):
    """A course is a scan of one policy, with the versions that its `stamp` describes.

    `read` has the start and end, in seconds, of each time in which the model could read it. The last may have no end.
    `precision` is what its worker's encoder computed in, if the model has one.
    """

    scan = models.ForeignKey(Scan, models.CASCADE, db_index=False, related_name="courses")
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="courses")
    stamp = models.CharField(max_length=100)
    read = models.JSONField()
    precision = models.CharField(max_length=10, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "policy"], name="one_course_per_policy")]

    def __str__(self) -> str:
        return f"Course {self.pk}"


class Finding(models.Model):
    """A policy had this clause of a subject from `since`, when the `version` was recorded, until `until`."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="findings")
    subject = models.TextField()
    since = models.DateTimeField()
    until = models.DateTimeField(null=True)
    version = _version_key()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    classification = models.CharField(max_length=10, blank=True)
    line = models.TextField(blank=True)
    quote = models.TextField()

    def __str__(self) -> str:
        return self.subject

    def get_absolute_url(self) -> str:
        return clause_url(self.version_id, self.start)


class Change(models.Model):
    """A change is a material one, from the version `old` to `new`. A side that it lacks has no start."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="changes")
    service = models.ForeignKey(Service, models.CASCADE, related_name="+")
    date = models.DateTimeField(db_index=True)
    old = _version_key()
    new = _version_key()
    kind = models.CharField(max_length=10)
    is_reversal = models.BooleanField()
    subject = models.TextField(blank=True)
    classification = models.CharField(max_length=10, blank=True)
    line = models.TextField(blank=True)
    before_start = models.PositiveIntegerField(null=True)
    after_start = models.PositiveIntegerField(null=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.headline

    @property
    def headline(self) -> str:
        return self.line or ("A statement was reversed" if self.is_reversal else "Its terms changed")

    @property
    def verb(self) -> str:
        return "Reversed" if self.is_reversal else self.kind.capitalize()

    @property
    def key(self) -> str:
        """Unlike its id, this stays the same when the policy is scanned again."""
        return sha256(f"{self.new_id} {self.before_start} {self.after_start} {self.subject}".encode()).hexdigest()[:32]

    @property
    def before_url(self) -> str:
        return "" if self.before_start is None else clause_url(self.old_id, self.before_start)

    @property
    def after_url(self) -> str:
        return "" if self.after_start is None else clause_url(self.new_id, self.after_start)


class Trend(models.Model):
    """A trend is a prevalence that someone asked for, with its figures as they were last worked out.

    Without a `subject` it covers all of its model's. `groups` has each service's group, by the service's key. `key` is
    a hash of the question, and `state` describes the data and verdicts behind the figures.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="trends")
    key = models.CharField(max_length=64, unique=True)
    title = models.TextField()
    subject = models.TextField(blank=True)
    model = models.ForeignKey(RiskModel, models.CASCADE, null=True, related_name="+")
    classifier = models.ForeignKey(PracticeModel, models.CASCADE, null=True, related_name="+")
    own_case = models.ForeignKey(OwnCase, models.CASCADE, null=True, related_name="+")
    by = models.CharField(max_length=10)
    since = models.DateField(null=True)
    panel = models.BooleanField()
    documents = models.JSONField()
    strangers = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=200, blank=True)
    updated = models.DateTimeField(null=True)
    groups = models.JSONField()
    results_json = models.JSONField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("trends:trend", args=[self.pk])

    def subjects_in(self, scan: Scan) -> dict[str, Subject]:
        """Its own subject keeps the words that people were asked about, even if the model's line is later reworded."""
        return {self.subject: replace(scan.subjects[self.subject], line=self.title)} if self.subject else scan.subjects

    @cached_property
    def results(self) -> Prevalence | None:
        return Prevalence.from_json(self.results_json) if self.results_json else None


class TrendFile(models.Model):
    trend = models.ForeignKey(Trend, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.name


class Sample(models.Model):
    """A sample has all that people were asked about one subject in one dataset. Every trend of those two uses it.

    `sizes` has how many services each draw took for a period. Only so many count as a random sample.
    """

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="samples")
    subject = models.TextField()
    line = models.TextField()
    sizes = models.JSONField(default=list)
    checkers = models.ManyToManyField(User, related_name="+")

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "subject", "line"], name="one_sample_per_subject")]

    def __str__(self) -> str:
        return self.line

    def get_absolute_url(self) -> str:
        return reverse("trends:sample", args=[self.pk])


class Question(models.Model):
    """A question asks whether these `versions` of a service's policies have the sample's subject.

    `key` is a hash of their wording, so one verdict serves every date on which they read the same. `nearest` has the
    version, start and quote of the clauses that come nearest. A yes cites a clause, and may be `carried` from another
    question whose cited clause these versions have too.
    """

    sample = models.ForeignKey(Sample, models.PROTECT, related_name="questions")
    service = models.ForeignKey(Service, models.PROTECT, related_name="+")
    key = models.CharField(max_length=64)
    draw = models.PositiveIntegerField()
    date = models.DateTimeField(null=True)
    versions = models.JSONField()
    verdict = models.BooleanField(null=True)
    cited_version = models.PositiveBigIntegerField(null=True)
    cited_start = models.PositiveIntegerField(null=True)
    quote = models.TextField(blank=True)
    carried = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided = models.DateTimeField(null=True)
    revision = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    nearest = models.JSONField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["sample", "service", "key"], name="one_question_per_wording")]

    def __str__(self) -> str:
        return f"Question {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("trends:question", args=[self.pk])

    @property
    def cited_url(self) -> str:
        return clause_url(self.cited_version, self.cited_start or 0) if self.cited_version else ""
