from functools import cached_property

import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.corpus.models import Service
from annotations.datasets.models import Dataset, Snapshot
from summarizers.systems import registry
from summarizers.systems.categories.card import PracticeCard
from summarizers.systems.output import warnings_in
from summarizers.systems.reading import PACKED_VERDICT, Verdicts
from summarizers.systems.risk.card import Card


class StoredModel(models.Model):
    """A model's file is stored under its hash, and is never a pickle."""

    class Origin(models.TextChoices):
        SHIPPED = "shipped"
        TRAINED = "trained"
        FOLD = "fold", "Trained for one fold of an experiment"

    name = models.CharField(max_length=300)
    origin = models.CharField(max_length=10, choices=Origin)
    sha256 = models.CharField(max_length=64)
    file = models.FileField(max_length=200)
    created = models.DateTimeField(default=timezone.now)
    # Of each kind of model, the reader uses the one that was promoted last.
    promoted = models.DateTimeField(null=True)
    card_json = models.TextField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class RiskModel(StoredModel):
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="risk_models")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(origin="trained"), name="one_model_per_name"),
            models.UniqueConstraint(fields=["sha256"], condition=models.Q(origin="shipped"), name="shipped_once"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("inference:model", args=[self.pk])

    @cached_property
    def card(self) -> Card:
        return Card.from_json(self.card_json)


class PracticeModel(StoredModel):
    """A practice model is a category classifier, a matcher, a rewriter or an encoder that the site pre-trained."""

    class Kind(models.TextChoices):
        CLASSIFIER = registry.CLASSIFIER, "Category classifier"
        MATCHER = registry.MATCHER
        REWRITER = registry.REWRITER
        ENCODER = registry.PRETRAINED, "Pre-trained encoder"

    kind = models.CharField(max_length=10, choices=Kind)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="practice_models")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(origin="trained"), name="one_practice_model_per_name"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("inference:practice-model", args=[self.pk])

    @cached_property
    def card(self) -> PracticeCard:
        return PracticeCard.from_json(self.card_json)


class ExternalSystem(models.Model):
    """An external system is uploaded outputs or a chat model. It can be replaced until an experiment has `used` it.

    `trained_on` lists the services that its owner says it was trained on, and is null if they did not say.
    """

    class Kind(models.TextChoices):
        OUTPUTS = registry.OUTPUTS, "Uploaded outputs"
        CHAT = registry.CHAT, "Chat model"

    name = models.CharField(max_length=60, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    settings = models.JSONField(default=dict)
    trained_on = models.JSONField(null=True)
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True)
    used = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("inference:external", args=[self.pk])


class UploadedText(models.Model):
    """An output stands for the `versions` that its service had when it was uploaded, and for no later ones."""

    system = models.ForeignKey(ExternalSystem, models.CASCADE, related_name="texts")
    service = models.ForeignKey(Service, models.CASCADE)
    versions = models.JSONField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["system", "service"], name="one_text_per_service")]

    def __str__(self) -> str:
        return f"{self.system} on {self.service}"


class CategorySet(models.Model):
    """A category set is a contract by category, for the reader. `key` is a hash of its segmentations.

    `groups` lists each category's name and sentences, and `typical` its summary at each length.
    """

    classifier = models.ForeignKey(PracticeModel, models.CASCADE, related_name="+")
    matcher = models.ForeignKey(PracticeModel, models.CASCADE, null=True, related_name="+")
    service = models.ForeignKey(Service, models.CASCADE)
    key = models.CharField(max_length=64, db_index=True)
    groups = models.JSONField()
    typical = models.JSONField()

    def __str__(self) -> str:
        return f"{self.classifier} on {self.service}"


class ScoreSet(models.Model):
    """A score set is a model's verdict on every sentence of a contract, or of one version read alone.

    `key` is a hash of `segmentations`. For the reader, `selections` holds each selection's summary at every length,
    and `attributions` the words behind the score of each flagged sentence in those.
    """

    model = models.ForeignKey(RiskModel, models.CASCADE, related_name="score_sets")
    service = models.ForeignKey(Service, models.CASCADE)
    key = models.CharField(max_length=64)
    segmentations = models.JSONField()
    selections = models.JSONField(default=dict)
    attributions = models.JSONField(default=dict)
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "model"], name="one_score_set_per_model")]

    def __str__(self) -> str:
        return f"{self.model} on {self.service}"

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(np.frombuffer(self.packed, PACKED_VERDICT), self.model.card.cases)


class Summary(models.Model):
    """`sentences` are numbers in the contract, and `spans` the version, start and end of each.

    A summary in the system's own words has no `sentences`. Its `spans` then give the nearest passage for each line of
    its text, or are empty lists where nothing is near. `groups` has each category's name and chosen numbers.
    `details` hold what else traces the summary, such as a chat model's prompts and raw replies.
    """

    service = models.ForeignKey(Service, models.CASCADE)
    system = models.CharField(max_length=300)
    options = models.JSONField()
    budget = models.CharField(max_length=40)
    seed = models.PositiveIntegerField()
    model = models.ForeignKey(RiskModel, models.PROTECT, null=True, related_name="summaries")
    sentences = models.JSONField()
    spans = models.JSONField()
    groups = models.JSONField(default=list)
    details = models.JSONField(default=dict)
    text = models.TextField()

    def __str__(self) -> str:
        return f"{self.system} at {self.budget}"

    @property
    def warnings(self) -> list[str]:
        return [*self.details.get("warnings", ()), *warnings_in(self.details)]
