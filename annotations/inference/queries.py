import hashlib
from collections.abc import Sequence

from django.db.models import QuerySet

from annotations.corpus.models import Segmentation
from annotations.inference.models import RiskModel, ScoreSet


def score_key(segmentations: Sequence[Segmentation]) -> str:
    return hashlib.sha256(",".join(str(segmentation.pk) for segmentation in segmentations).encode()).hexdigest()


def reader_scores(model: RiskModel, segmentations: Sequence[Segmentation]) -> ScoreSet | None:
    scores = ScoreSet.objects.filter(model=model, key=score_key(segmentations)).first()
    return scores if scores and scores.selections else None


def trained_models() -> QuerySet[RiskModel]:
    return RiskModel.objects.filter(origin=RiskModel.Origin.TRAINED).order_by("name")


def trained_names() -> list[str]:
    return list(trained_models().values_list("name", flat=True))
