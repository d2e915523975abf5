import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotations.accounts.models import User
from annotations.articles.models import ArticleSet
from annotations.corpus.models import Segmentation
from annotations.datasets.models import Dataset, Snapshot
from annotations.inference.models import PracticeModel, RiskModel, ScoreSet
from annotations.inference.queries import in_the_reader, score_key, stored_systems, trained_names
from annotations.inference.tasks import ImportModel, PredictCategories, Pretrain, Score, Train, TrainMatcher
from annotations.jobs.actions import enqueue
from annotations.jobs.models import Job, Status
from annotations.jobs.uploads import Source
from summarizers.entries import Value, parse_options
from summarizers.errors import BadInput
from summarizers.evaluation.plan import OWN_LABELS
from summarizers.extras import has_neural
from summarizers.systems import registry
from summarizers.systems.categories.card import PracticeCard
from summarizers.systems.reading import Verdicts
from summarizers.systems.risk import shipped
from summarizers.systems.risk.card import Card
from summarizers.systems.system import parse_system, system_names

MODEL_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,59}")
PRACTICE_KINDS = {
    registry.MATCHING.name: registry.MATCHER,
    registry.REWRITING.name: registry.REWRITER,
    registry.PRETRAINING.name: registry.PRETRAINED,
}


def store_model_file(data: bytes) -> tuple[str, str]:
    """Return the file's hash and its place in storage."""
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


@transaction.atomic
def record_practice_model(
    name: str, origin: PracticeModel.Origin, file: tuple[str, str], card: PracticeCard, snapshot: Snapshot | None
) -> PracticeModel:
    """A site's first classifier goes straight into the reader."""
    kind = PRACTICE_KINDS.get(card.method, registry.CLASSIFIER)
    is_named = origin == PracticeModel.Origin.TRAINED
    if is_named:
        check_model_name(name)
    if kind == registry.PRETRAINED:
        check_encoder_name(name, card.options)
    is_first = is_named and kind == registry.CLASSIFIER and kind not in stored_systems().values()
    return PracticeModel.objects.create(
        name=name[:300],
        kind=kind,
        origin=origin,
        sha256=file[0],
        file=file[1],
        card_json=card.to_json(),
        snapshot=snapshot,
        promoted=timezone.now() if is_first else None,
    )


def shipped_model(name: str = registry.DEFAULT) -> RiskModel:
    """The model is copied into storage, so that what it scored keeps its model after an upgrade."""
    stored = RiskModel.objects.filter(origin=RiskModel.Origin.SHIPPED, sha256=shipped.sha256(name))
    if model := stored.first():
        return model
    sha256, path = store_model_file(shipped.path_of(name).read_bytes())
    details = {"name": name, "file": path, "card_json": Card.of_file(shipped.path_of(name)).to_json()}
    return stored.get_or_create(origin=RiskModel.Origin.SHIPPED, sha256=sha256, defaults=details)[0]


def reader_model() -> RiskModel:
    return RiskModel.objects.exclude(promoted=None).order_by("promoted").last() or shipped_model()


def model_named(name: str) -> RiskModel:
    """A site may have trained a model of its own under a name that a later release ships."""
    if name in registry.SHIPPED and name not in trained_names():
        return shipped_model(name)
    return RiskModel.objects.get(origin=RiskModel.Origin.TRAINED, name=name)


def check_model_name(name: str) -> None:
    if not MODEL_NAME.fullmatch(name):
        raise BadInput(f"{name!r} cannot name a model. Use up to 60 small letters, digits, dots and hyphens.")
    stored = stored_systems()
    if name in (*stored, *system_names(stored), OWN_LABELS) or name.rpartition("-")[2] in registry.SELECTIONS:
        raise BadInput(f"The name {name!r} is taken by another model or system. Choose another.")


def check_encoder_name(name: str, options: Mapping[str, Value]) -> None:
    """A stored encoder comes before any other of its name, so it must not take the place of one that is in use."""
    # An encoder that was pre-trained from another has all its own weights.
    stored = (RiskModel.objects.all(), PracticeModel.objects.exclude(kind=PracticeModel.Kind.ENCODER))
    users = (models.filter(card_json__contains=f'"encoder": "{name}"') for models in stored)
    if name == options.get("encoder") or any(models.exists() for models in users):
        raise BadInput(f"{name!r} already names an encoder that a model here stands on. Choose another name.")


def name_for(method: str, name: str) -> str:
    """Check the name. If there is none, make one from the method's name and a number."""
    training = Job.objects.unfinished().of(Train, TrainMatcher, Pretrain)
    taken = {*stored_systems(), *training.values_list("arguments__name", flat=True)}
    name = name or next(free for number in count(1) if (free := f"{method}-{number}") not in taken)
    check_model_name(name)
    return name


def submit_training(
    method: str,
    data: Dataset | Snapshot,
    name: str = "",
    *,
    seed: int = 0,
    own_lines: bool = False,
    cases_from: Dataset | None = None,
    user: User | None = None,
    inline: bool = False,
) -> Job:
    """`method` may carry options, as in `tfidf:c=2`."""
    dataset, snapshot = (data.dataset, data) if isinstance(data, Snapshot) else (data, None)
    if method.partition(":")[0].strip().lower() == registry.PRETRAINING.name:
        if own_lines or cases_from:
            raise BadInput(
                "Pre-training reads one dataset's text, and no cases. Leave out --own-lines and --cases-from."
            )
        options, name = parse_options(method, registry.PRETRAINING), name_for(registry.PRETRAINED, name)
        check_encoder_name(name, registry.PRETRAINING.settings(options))
        return enqueue(Pretrain(name, options, dataset, snapshot, seed), user=user, inline=inline)
    system = parse_system(method)
    if system.bare_name not in registry.TRAINABLE:
        choices = ", ".join(registry.TRAINABLE)
        raise BadInput(f"{method} is not a model that can be trained on a dataset. Choose from: {choices}.")
    name = name_for(system.bare_name, name)
    if cases_from and not (system.method and own_lines):
        raise BadInput("Two datasets share their cases only through a risk model's own lines. Add --own-lines.")
    return enqueue(Train(name, system.name, dataset, snapshot, seed, own_lines, cases_from), user=user, inline=inline)


def submit_matcher_training(
    method: str, articles: ArticleSet, name: str = "", *, seed: int = 0, user: User | None = None, inline: bool = False
) -> Job:
    """The job first ranks the candidates of any article that lacks them."""
    options, name = parse_options(method, registry.MATCHING), name_for("matcher", name)
    articles.check_filtered()
    return enqueue(TrainMatcher(name, options, articles, seed), user=user, inline=inline)


def submit_model_import(source: Source, name: str, *, user: User | None = None, inline: bool = False) -> Job:
    """The file is opened to check it, and may hold a neural model, so it goes where those can be opened."""
    check_model_name(name)
    neural = has_neural() or (settings.PRIVSUM_REMOTE_WORKERS and not inline)
    return enqueue(ImportModel(name, source, neural), user=user, inline=inline)


@transaction.atomic
def promote(model: RiskModel) -> None:
    if model.origin == RiskModel.Origin.FOLD:
        raise BadInput("A fold's model belongs to its experiment. Train one on the whole dataset, and promote that.")
    RiskModel.objects.exclude(promoted=None).update(promoted=None)
    if model.name != registry.DEFAULT:  # With none promoted, the reader follows each release's default.
        RiskModel.objects.filter(pk=model.pk).update(promoted=timezone.now())


@transaction.atomic
def use_in_reader(model: PracticeModel, *, used: bool) -> None:
    if model.origin == PracticeModel.Origin.FOLD:
        raise BadInput("A fold's model belongs to its experiment. Train one on the whole dataset, and use that.")
    if model.kind == registry.REWRITER:
        raise BadInput(f"The reader shows no rewrites. Name {model} as the system of a summary, experiment or study.")
    if model.kind == registry.PRETRAINED:
        raise BadInput(f"The reader cannot use an encoder alone. Train a model with encoder={model}, and use that.")
    if used or in_the_reader(model.kind) == model:
        PracticeModel.objects.filter(kind=model.kind).update(promoted=None)
    if used:
        PracticeModel.objects.filter(pk=model.pk).update(promoted=timezone.now())


def submit_scoring(model: RiskModel, segmentations: Sequence[Segmentation], user: User) -> Job:
    return _for_the_reader(
        Score([one.pk for one in segmentations], model, f"{model.pk}:{score_key(segmentations)}"), user
    )


def submit_categories(
    classifier: PracticeModel, matcher: PracticeModel | None, segmentations: Sequence[Segmentation], user: User
) -> Job:
    key = f"{classifier.pk}:{matcher and matcher.pk}:{score_key(segmentations)}"
    return _for_the_reader(PredictCategories([one.pk for one in segmentations], classifier, matcher, key), user)


def _for_the_reader(task: Score | PredictCategories, user: User) -> Job:
    """The user's job is made only once, however often the reader is reloaded."""
    earlier = Job.objects.of(type(task), key=task.key).filter(created_by=user).exclude(status=Status.SUCCEEDED)
    return earlier.first() or enqueue(task, user=user)


def store_scores(
    model: RiskModel, segmentations: Sequence[Segmentation], verdicts: Verdicts, **for_reader: Any
) -> ScoreSet:
    """`for_reader` is `selections` and `attributions`, which scores lack until the reader needs them."""
    details = {
        "service_id": segmentations[0].version.policy.service_id,
        "segmentations": [segmentation.pk for segmentation in segmentations],
        "packed": verdicts.table.tobytes(),
    }
    return ScoreSet.objects.update_or_create(
        model=model, key=score_key(segmentations), defaults=for_reader, create_defaults=details | for_reader
    )[0]
