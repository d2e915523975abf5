from collections.abc import Iterator
from functools import cached_property

from django.db import models
from django.urls import reverse

from annotations.datasets.models import Dataset, FrozenContract, Snapshot
from annotations.inference.models import PracticeModel, ScoreSet, Summary
from annotations.jobs.models import Job
from summarizers.evaluation.headline import finding
from summarizers.evaluation.plan import OWN_LABELS, Plan
from summarizers.evaluation.results import Results
from summarizers.systems.registry import RISK
from summarizers.systems.system import System, parse_system


class Experiment(models.Model):
    """An experiment's job takes the snapshot and runs the leak guard, and in the end writes the results."""

    name = models.CharField(max_length=200)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="experiments")
    job = models.OneToOneField(Job, models.PROTECT)
    plan_json = models.JSONField()
    # The id of each stored model that the plan names, fixed at launch.
    trained = models.JSONField(default=dict)
    # The kind of every other stored name that it uses.
    stored = models.JSONField(default=dict)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True)
    training_snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    # For each round, the keys of its `training` and `test` services.
    rounds = models.JSONField(default=list)
    left_out = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    unchecked = models.JSONField(default=list)
    # For each metric that was uploaded afterwards: its `source` file, and its `scores` by the id of the outcome.
    uploaded = models.JSONField(default=dict)
    # Annotators' verdicts as the report last took them: see `judging.Judged`.
    judged = models.JSONField(default=dict)
    # The fields of a `Presentation`.
    presentation = models.JSONField(default=dict)
    results_json = models.JSONField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("experiments:experiment", args=[self.pk])

    @property
    def names(self) -> dict[str, str]:
        return dict.fromkeys(self.trained, RISK) | self.stored

    @cached_property
    def category_classifier(self) -> System | None:
        """This classifier gives the category-wise systems their categories, unless the labels do."""
        return None if self.plan.categories in ("", OWN_LABELS) else parse_system(self.plan.categories, self.names)

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.plan_json, self.names)

    @cached_property
    def folds(self) -> dict[str, int]:
        """Return the round in which each service was tested, by its key."""
        return {key: number for number, one in enumerate(self.rounds) for key in one["test"]}

    @property
    def design(self) -> str:
        plan = self.plan
        if plan.cross_validates:
            return f"{len(self.rounds) or plan.folds} folds"
        tested = {"test": "locked test split", "published": "published split"}.get(plan.split, "")
        sample = f"a sample of {len(self.folds) or plan.sample} services" if plan.sample else ""
        return ", ".join(filter(None, [plan.train_on and f"trained on {plan.train_on}", tested, sample]))

    @cached_property
    def results(self) -> Results | None:
        return Results.from_json(self.results_json) if self.results_json else None

    @property
    def finding(self) -> str:
        return finding(self.results) if self.results else ""


class Outcome(models.Model):
    """An outcome holds one summary's scores. `values` are keyed like the columns of `scores.csv`."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="outcomes")
    contract = models.ForeignKey(FrozenContract, models.PROTECT)
    summary = models.OneToOneField(Summary, models.CASCADE)
    confusion = models.JSONField()
    values = models.JSONField()
    # The risks that it holds, where that is known.
    risks = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["experiment", "contract"], name="outcomes_by_service")]

    def __str__(self) -> str:
        return str(self.summary)


class Ranking(models.Model):
    """A ranking holds the scores that a risk model gave one test service."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="rankings")
    contract = models.ForeignKey(FrozenContract, models.PROTECT)
    source = models.CharField(max_length=300)
    seed = models.PositiveIntegerField()
    scores = models.ForeignKey(ScoreSet, models.PROTECT)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "contract", "source", "seed"], name="ranked_once")]

    def __str__(self) -> str:
        return self.source


class CategoryPrediction(models.Model):
    """A prediction holds the document, start, end and predicted categories of each segment of one test service."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="category_predictions")
    contract = models.ForeignKey(FrozenContract, models.PROTECT)
    system = models.CharField(max_length=300)
    seed = models.PositiveIntegerField()
    model = models.ForeignKey(PracticeModel, models.PROTECT)
    segments = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["experiment", "contract", "system", "seed"], name="one_category_prediction_per_run"
            )
        ]

    def __str__(self) -> str:
        return self.system


class ReportFile(models.Model):
    """A report's file is stored in the database, in one transaction with its results. A long one goes on in `further`
    rows, so read it by its `chunks`.
    """

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experiment", "name"], name="one_file_per_name")]

    def __str__(self) -> str:
        return self.name

    def chunks(self) -> Iterator[bytes]:
        """If the report is written again meanwhile, this raises and does not end early."""
        rest = list(self.further.order_by("id").values_list("pk", flat=True))
        self.refresh_from_db(fields=["name"])
        yield bytes(self.content)
        for pk in rest:
            yield bytes(self.further.get(pk=pk).content)


class ReportFilePart(models.Model):
    file = models.ForeignKey(ReportFile, models.CASCADE, related_name="further")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Part {self.pk}"


class ServiceScores(models.Model):
    """A row holds one measure of every tested service, averaged over seeds. It is written with the report.

    `packed` has a row for each service, in the order of their names: its contract's id, then a value or NaN for each
    of the plan's summarizers.
    """

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="service_scores")
    budget = models.TextField()
    measure = models.TextField()
    packed = models.BinaryField()

    def __str__(self) -> str:
        return self.measure
