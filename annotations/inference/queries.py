import hashlib
from collections.abc import Sequence
from functools import partial

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotations.corpus.models import PolicyVersion, Segmentation
from annotations.inference.models import CategorySet, ExternalSystem, PracticeModel, RiskModel, ScoreSet, StoredModel
from summarizers.encoders.stored import StoredEncoder
from summarizers.errors import BadInput
from summarizers.systems.registry import PRETRAINED, RISK
from summarizers.systems.risk.readability import foreign_warning


def score_key(segmentations: Sequence[Segmentation]) -> str:
    return hashlib.sha256(",".join(str(segmentation.pk) for segmentation in segmentations).encode()).hexdigest()


def reader_scores(model: RiskModel, segmentations: Sequence[Segmentation]) -> ScoreSet | None:
    scores = ScoreSet.objects.filter(model=model, key=score_key(segmentations)).first()
    return scores if scores and scores.selections else None


def foreign_warnings(model: RiskModel, versions: Sequence[PolicyVersion]) -> list[str]:
    return [f"“{one.policy}” {warning}" for one in versions if (warning := foreign_warning(model.card, one.text))]


def trained_models() -> QuerySet[RiskModel]:
    return RiskModel.objects.filter(origin=RiskModel.Origin.TRAINED).order_by("name")


def trained_names() -> list[str]:
    return list(trained_models().values_list("name", flat=True))


def practice_models() -> QuerySet[PracticeModel]:
    return PracticeModel.objects.filter(origin=PracticeModel.Origin.TRAINED).order_by("name")


def file_of(model: StoredModel) -> bytes:
    path = str(model.file.name)
    if not default_storage.exists(path):
        raise BadInput(
            f"The file of the model {model} is missing from storage ({path}). Restore it, or train it again."
        )
    with default_storage.open(path) as file:
        return file.read()


def encoder_named(name: str) -> PracticeModel | None:
    return practice_models().filter(kind=PRETRAINED, name=name).first()


def find_encoder(name: str) -> StoredEncoder | None:
    model = encoder_named(name)
    return StoredEncoder(model.sha256, partial(file_of, model)) if model else None


def stored_systems() -> dict[str, str]:
    """Return the kind of everything that has a name of the user's choosing, as the catalog wants it."""
    others = [
        *practice_models().values_list("name", "kind"),
        *ExternalSystem.objects.order_by("name").values_list("name", "kind"),
    ]
    return dict.fromkeys(trained_names(), RISK) | dict(others)


def in_the_reader(kind: str) -> PracticeModel | None:
    return practice_models().filter(kind=kind).exclude(promoted=None).order_by("promoted").last()


def reader_categories(
    classifier: PracticeModel, matcher: PracticeModel | None, segmentations: Sequence[Segmentation]
) -> CategorySet | None:
    return CategorySet.objects.filter(classifier=classifier, matcher=matcher, key=score_key(segmentations)).first()
