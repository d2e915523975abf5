from functools import cached_property

import numpy as np
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.corpus.models import Service
from annotations.datasets.models import Snapshot
from summarizers.reading import PACKED_VERDICT, Verdicts
from summarizers.risk.card import Card


class RiskModel(models.Model):
    """Its file is stored under its hash, and is never a pickle."""

    class Origin(models.TextChoices):
        SHIPPED = "shipped"
        TRAINED = "trained"
        FOLD = "fold", "Trained for one fold of an experiment"

    name = models.CharField(max_length=300)
    origin = models.CharField(max_length=10, choices=Origin)
    sha256 = models.CharField(max_length=64)
    file = models.FileField(max_length=200)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="risk_models")
    created = models.DateTimeField(default=timezone.now)
    # The reader uses the model that was promoted last, or else the shipped one.
    promoted = models.DateTimeField(null=True)
    card_json = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(origin="trained"), name="one_model_per_name"),
            models.UniqueConstraint(fields=["sha256"], condition=models.Q(origin="shipped"), name="shipped_once"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("inference:model", args=[self.pk])

    @cached_property
    def card(self) -> Card:
        return Card.from_json(self.card_json)


class ScoreSet(models.Model):
    """A model's verdict on every sentence of a contract, or of one version read alone.

    `key` is a hash of `segmentations`. For the reader, `selections` holds each selection's summary at every length,
    and `drivers` the words behind the score of each flagged sentence in those.
    """

    model = models.ForeignKey(RiskModel, models.CASCADE, related_name="score_sets")
    service = models.ForeignKey(Service, models.CASCADE)
    key = models.CharField(max_length=64)
    segmentations = models.JSONField()
    selections = models.JSONField(default=dict)
    drivers = models.JSONField(default=dict)
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "model"], name="one_score_set_per_model")]

    def __str__(self) -> str:
        return f"{self.model} on {self.service}"

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(np.frombuffer(self.packed, PACKED_VERDICT), self.model.card.cases)


class Summary(models.Model):
    """`sentences` are numbers in the contract, and `spans` the version, start and end of each."""

    service = models.ForeignKey(Service, models.CASCADE)
    system = models.CharField(max_length=300)
    options = models.JSONField()
    budget = models.CharField(max_length=40)
    seed = models.PositiveIntegerField()
    model = models.ForeignKey(RiskModel, models.PROTECT, null=True, related_name="summaries")
    sentences = models.JSONField()
    spans = models.JSONField()
    text = models.TextField()

    def __str__(self) -> str:
        return f"{self.system} at {self.budget}"
