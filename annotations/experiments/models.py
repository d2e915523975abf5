from functools import cached_property

from django.db import models
from django.urls import reverse

from annotations.datasets.models import Dataset, FrozenContract, Snapshot
from annotations.inference.models import ScoreSet, Summary
from annotations.jobs.models import Job
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.results import Results
from summarizers.evaluation.tables import finding


class Experiment(models.Model):
    """Its job takes the snapshot and runs the leak guard, and in the end writes the results."""

    name = models.CharField(max_length=200)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="experiments")
    job = models.OneToOneField(Job, models.PROTECT)
    plan_json = models.JSONField()
    # The id of each stored model that the plan names, fixed at launch.
    trained = models.JSONField(default=dict)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True)
    training_snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    # For each round, the keys of its `training` and `test` services.
    rounds = models.JSONField(default=list)
    left_out = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    results_json = models.JSONField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiments:experiment", args=[self.pk])

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.plan_json, self.trained)

    @cached_property
    def folds(self) -> dict[str, int]:
        """The round in which each service was tested, by its key."""
        return {key: number for number, one in enumerate(self.rounds) for key in one["test"]}

    @property
    def design(self) -> str:
        plan = self.plan
        if plan.cross_validates:
            return f"{len(self.rounds) or plan.folds} folds"
        return ", ".join(
            [f"trained on {plan.train_on}"] * bool(plan.train_on) + ["locked test split"] * (plan.split == "test")
        )

    @cached_property
    def results(self) -> Results | None:
        return Results.from_json(self.results_json) if self.results_json else None

    @property
    def finding(self) -> str:
        return finding(self.results) if self.results else ""


class Outcome(models.Model):
    """One summary's scores. `values` are keyed like the columns of `scores.csv`."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="outcomes")
    contract = models.ForeignKey(FrozenContract, models.PROTECT)
    summary = models.OneToOneField(Summary, models.CASCADE)
    confusion = models.JSONField()
    values = models.JSONField()

    def __str__(self) -> str:
        return str(self.summary)


class Ranking(models.Model):
    """The scores that a risk model gave one test service."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="rankings")
    contract = models.ForeignKey(FrozenContract, models.PROTECT)
    source = models.CharField(max_length=300)
    seed = models.PositiveIntegerField()
    scores = models.ForeignKey(ScoreSet, models.PROTECT)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "contract", "source", "seed"], name="ranked_once")]

    def __str__(self) -> str:
        return self.source


class ReportFile(models.Model):
    """Small enough for the database, where it is stored in one transaction with the results that it shows."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "name"], name="one_file_per_name")]

    def __str__(self) -> str:
        return self.name
