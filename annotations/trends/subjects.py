"""A user names a subject by its key, or an own case by its name."""

from collections.abc import Iterator

from annotations.inference.actions import model_named, reader_model
from annotations.inference.models import RiskModel
from annotations.inference.queries import in_the_reader, trained_names
from annotations.own_cases.models import OwnCase
from annotations.trends.models import own_subject
from annotations.trends.scans import Source
from summarizers.errors import BadInput, unknown
from summarizers.systems.registry import CLASSIFIER, DEFAULT
from summarizers.trends.findings import PRACTICE, Subject, practice_subjects, risk_subjects


def risk_model_named(name: str) -> RiskModel:
    if name and name not in (names := [DEFAULT, *trained_names()]):
        raise unknown("model", name, names)
    return model_named(name) if name else reader_model()


def subjects_on_offer(model: RiskModel) -> Iterator[tuple[Subject, Source]]:
    yield from ((own_subject(case), case) for case in OwnCase.objects.exclude(shown=None))
    yield from ((subject, model) for subject in risk_subjects(model.card))
    if classifier := in_the_reader(CLASSIFIER):
        yield from ((subject, classifier) for subject in practice_subjects(classifier.card.categories))


def subject_named(name: str, model: RiskModel) -> tuple[Subject, Source]:
    offered = {subject.key: (subject, source) for subject, source in subjects_on_offer(model)}
    named = {str(source): (subject, source) for subject, source in offered.values() if isinstance(source, OwnCase)}
    short = {key.partition(":")[2]: found for key, found in offered.items() if not found[0].is_case}
    spellings = {key.casefold(): found for key, found in (short | named | offered).items()}
    if found := offered.get(name) or spellings.get(name.strip().casefold()):
        return found
    if OwnCase.objects.filter(name__iexact=name.strip()).exists():
        raise BadInput(f"The own case {name!r} is switched off. Measure it, and switch it on.")
    if name.startswith(PRACTICE) and not in_the_reader(CLASSIFIER):
        raise BadInput("Practices need a category classifier in the reader. Train one, as on OPP-115.")
    raise unknown("case", name, [*named, *offered])
