from django.db import models

from annotations.jobs.models import Job


class DemoOffer(models.Model):
    """A site is offered the demo once. The row outlives the demo, so that a removed one does not come back."""

    job = models.ForeignKey(Job, models.SET_NULL, null=True)

    def __str__(self) -> str:
        return "The demo"
