"""Running any system with what the site stores for it: a risk model, a matcher, a classifier, uploaded outputs."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from annotations.inference.models import ExternalSystem, PracticeModel, RiskModel
from annotations.inference.queries import encoder_named, file_of, practice_models
from summarizers.evaluation.leaks import Known
from summarizers.io.model_files import fingerprints_in
from summarizers.systems import registry
from summarizers.systems.base import Summarizer
from summarizers.systems.building import build
from summarizers.systems.categories.grouping import Groups, groups_of
from summarizers.systems.external.uploaded import UploadedSummarizer
from summarizers.systems.rewriting.leaks import clauses_in
from summarizers.systems.rewriting.summarizer import Rewriting
from summarizers.systems.system import System
from summarizers.types import Contract, Example, Progress, silent
from workers.cache import loaded_classifier, loaded_matcher, loaded_rewriter


def summarizer_for(system: System, training: Sequence[Example] = ()) -> Summarizer:
    if system.stored and system.is_external:
        return _stored(ExternalSystem.objects.get(name=system.stored))
    built = build(system, training, loaded_matcher(practice_model(system.matcher)).model if system.matcher else None)
    return Rewriting(built, loaded_rewriter(practice_model(system.rewriter))) if system.rewriter else built


def practice_model(name: str) -> PracticeModel:
    return practice_models().get(name=name)


def pretrained_encoder(system: System, risk_model: RiskModel | None = None) -> PracticeModel | None:
    """Return the encoder that the system or its trained model stands on, if the site pre-trained it."""
    name = system.matcher or (system.classifier and system.stored)
    model = practice_model(name) if name else risk_model
    options = model.card.options if model else {} if system.is_external else system.settings
    return encoder_named(str(options.get("encoder", "")))


def known_to(model: RiskModel | PracticeModel) -> Known:
    """Return what the leak guard needs of a stored model."""
    return _read_known(model, model.sha256)


@lru_cache(maxsize=3)
def _read_known(model: RiskModel | PracticeModel, _hash: str) -> Known:
    data = file_of(model)
    clauses = clauses_in(data, model.name) if model.card.method == registry.REWRITER else ()
    return Known(model.card.services, fingerprints_in(data, model.name), clauses=clauses)


def predicted_groups(model: PracticeModel, contract: Contract, progress: Progress = silent) -> Groups:
    classifier = loaded_classifier(model)
    return groups_of(contract, classifier.predict(contract, progress=progress), classifier.card.categories)


def lacking(system: ExternalSystem, versions: Mapping[int, Collection[int]]) -> set[int]:
    """Of the services with these versions, by id, those for which it has no output, or one for an earlier text."""
    have = dict(system.texts.values_list("service", "versions"))
    return {service for service, own in versions.items() if set(have.get(service, ())) != set(own)}


def _stored(system: ExternalSystem) -> Summarizer:
    if system.kind == registry.CHAT:
        return registry.WRITERS[registry.CHAT].load()(**system.settings)
    return UploadedSummarizer(
        dict(system.texts.values_list("service__key", "text")),
        extractive=system.settings["extractive"],
        trained_on=system.trained_on,
        signature=f"file:{system.settings['sha256'][:12]}",
    )
