import hashlib
import re
from collections.abc import Mapping, Sequence

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from annotations.accounts.models import User
from annotations.corpus.models import Segmentation
from annotations.datasets.models import Dataset, Snapshot
from annotations.inference.models import PACKED_RISK, RiskModel, ScoreSet
from annotations.inference.queries import score_key, trained_names
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job, Status
from summarizers import catalog
from summarizers.errors import BadInput
from summarizers.risk import shipped
from summarizers.risk.card import Card
from summarizers.types import Scores

MODEL_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,59}")


def store_model_file(data: bytes) -> tuple[str, str]:
    """Its hash and its place in storage."""
    sha256 = hashlib.sha256(data).hexdigest()
    path = f"models/{sha256}.safetensors"
    if not default_storage.exists(path) or default_storage.size(path) != len(data):
        path = default_storage.save(path, ContentFile(data))
    return sha256, path


def record_model(
    name: str, origin: RiskModel.Origin, file: tuple[str, str], card: Card, snapshot: Snapshot | None
) -> RiskModel:
    try:
        with transaction.atomic():
            return RiskModel.objects.create(
                name=name, origin=origin, sha256=file[0], file=file[1], card_json=card.to_json(), snapshot=snapshot
            )
    except IntegrityError:
        raise BadInput(f"A model named {name!r} exists already. Choose another name.") from None


def default_model() -> RiskModel:
    """The shipped model. It is copied into storage, so that what it scored keeps its model after an upgrade."""
    stored = RiskModel.objects.filter(origin=RiskModel.Origin.SHIPPED, sha256=shipped.sha256())
    if model := stored.first():
        return model
    sha256, path = store_model_file(shipped.PATH.read_bytes())
    details = {"name": catalog.DEFAULT, "file": path, "card_json": Card.of_file(shipped.PATH).to_json()}
    return stored.get_or_create(origin=RiskModel.Origin.SHIPPED, sha256=sha256, defaults=details)[0]


def model_named(name: str) -> RiskModel:
    if name == catalog.DEFAULT:
        return default_model()
    return RiskModel.objects.get(origin=RiskModel.Origin.TRAINED, name=name)


def check_model_name(name: str) -> None:
    if not MODEL_NAME.fullmatch(name):
        raise BadInput(f"{name!r} cannot name a model. Use up to 60 small letters, digits, dots and hyphens.")
    if name in catalog.system_names(trained_names()) or name.rpartition("-")[2] in catalog.SELECTIONS:
        raise BadInput(f"The name {name!r} is taken by another model or system. Choose another.")


def submit_training(
    method: str, dataset: Dataset, name: str = "", *, seed: int = 0, user: User | None = None, inline: bool = False
) -> Job:
    """`method` may carry options, as in `tfidf:c=2`. Without a name, the model gets its method's and a number."""
    system = catalog.parse_system(method)
    if not system.method or system.selection:
        raise BadInput(f"{method} is not a model that can be trained. Choose from: {', '.join(catalog.RISK_MODELS)}.")
    taken = trained_names()
    name = name or next(
        free for number in range(1, len(taken) + 2) if (free := f"{system.method.name}-{number}") not in taken
    )
    check_model_name(name)
    arguments = {"method": system.name, "dataset": dataset.pk, "name": name, "seed": seed}
    return enqueue("train", f"Train {name} on {dataset}", arguments, user=user, inline=inline)


def submit_scoring(model: RiskModel, segmentations: Sequence[Segmentation], user: User) -> Job:
    """The user's job for these scores, which is made only once however often the reader is reloaded."""
    key = f"{model.pk}:{score_key(segmentations)}"
    earlier = Job.objects.filter(kind="score", created_by=user, arguments__key=key).exclude(status=Status.SUCCEEDED)
    arguments = {"key": key, "model": model.pk, "segmentations": [segmentation.pk for segmentation in segmentations]}
    title = f"Score {segmentations[0].version.policy.service}"
    return earlier.first() or enqueue("score", title, arguments, queue="quick", user=user)


def store_scores(
    model: RiskModel,
    segmentations: Sequence[Segmentation],
    risk: Scores,
    selections: Mapping[str, list[list[int]]] | None = None,
) -> ScoreSet:
    details = {
        "service_id": segmentations[0].version.policy.service_id,
        "segmentations": [segmentation.pk for segmentation in segmentations],
        "packed_risk": risk.astype(PACKED_RISK).tobytes(),
        "selections": selections or {},
    }
    scores, _ = ScoreSet.objects.get_or_create(model=model, key=score_key(segmentations), defaults=details)
    if selections and not scores.selections:
        scores.selections = selections
        scores.save(update_fields=["selections"])
    return scores
