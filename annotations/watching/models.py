from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotations.corpus.models import Policy, PolicyVersion
from annotations.jobs.models import Job

USUAL_HOURS, MOST_HOURS = 24, 366 * 24
ADDRESS_LENGTH = 2000
LONGEST_BACKOFF = timedelta(days=7)


class Kind(models.TextChoices):
    POLICY = "policy"
    REPOSITORY = "repository", "Git repository"
    FILE = "file", "Bundle or zip"
    PATH = "path", "Local archive"


class Outcome(models.TextChoices):
    UNDER_WAY = "under-way", "Under way"
    NEW_VERSION = "new-version", "New version"
    IMPORT = "import", "Sent to import"
    UNCHANGED = "unchanged"
    PUT_OFF = "put-off", "Put off"
    DISALLOWED = "disallowed", "Not allowed"
    FAILED = "failed"
    WRONG_PAGE = "wrong-page", "Not the policy"
    DOUBTFUL = "doubtful", "Needs a look"


FAILURES = (Outcome.DISALLOWED, Outcome.FAILED, Outcome.WRONG_PAGE, Outcome.DOUBTFUL)


class Watch(models.Model):
    """A watch feeds a `policy`, or the `dataset` of this name. Its first good check makes either, if need be."""

    kind = models.CharField(max_length=10, choices=Kind)
    address = models.CharField(max_length=ADDRESS_LENGTH)
    policy = models.OneToOneField(Policy, models.CASCADE, null=True, related_name="watch")
    dataset = models.CharField(max_length=100, blank=True)
    hours = models.PositiveIntegerField(default=USUAL_HOURS)
    paused = models.BooleanField(default=False)
    due = models.DateTimeField(default=timezone.now, db_index=True)
    failures = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    # The scheduler starts one check at a time for each host.
    host = models.TextField(blank=True)
    # From the last good check: the fields of its `Validators`, and a hash of the wording, the file or the commit.
    validators = models.JSONField(default=list)
    seen = models.CharField(max_length=64, blank=True)
    # A repository's history so far, as an upload of a bundle.
    mirror = models.JSONField(null=True)
    last_import = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    last_check = models.ForeignKey("Check", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["address", "dataset"], name="one_watch_per_address")]

    def __str__(self) -> str:
        return self.address

    def get_absolute_url(self) -> str:
        return reverse("watching:watch", args=[self.pk])

    @property
    def title(self) -> str:
        return self.policy.full_title if self.policy else self.dataset or self.host

    @property
    def interval(self) -> timedelta:
        """From the second failure in a row, each doubles it."""
        usual = timedelta(hours=self.hours)
        return max(usual, min(LONGEST_BACKOFF, usual * 2 ** min(max(0, self.failures - 1), 10)))


class Check(models.Model):
    """`excerpt` has the opening words of a page that was not stored."""

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="checks")
    started = models.DateTimeField(default=timezone.now)
    outcome = models.CharField(max_length=12, choices=Outcome, default=Outcome.UNDER_WAY, db_index=True)
    detail = models.TextField(blank=True)
    excerpt = models.TextField(blank=True)
    version = models.ForeignKey(PolicyVersion, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    import_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["watch"], condition=Q(outcome="under-way"), name="one_check_at_a_time")
        ]

    def __str__(self) -> str:
        return f"{self.get_outcome_display()}. {self.detail}".strip()

    @property
    def is_under_way(self) -> bool:
        return self.outcome == Outcome.UNDER_WAY

    @property
    def is_failure(self) -> bool:
        return self.outcome in FAILURES


class Host(models.Model):
    """No request goes to a host before it is `free_at`, or while another holds it."""

    name = models.TextField(unique=True)
    free_at = models.DateTimeField(default=timezone.now)
    held_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class RobotsFile(models.Model):
    origin = models.TextField(unique=True)
    fetched = models.DateTimeField()
    text = models.TextField()

    def __str__(self) -> str:
        return self.origin
