"""A condition's summaries come from an experiment's held-out outputs, or from a system that is run now.

A source that can give no summary at all raises BadInput, and one that lacks a single summary raises Unusable.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

from annotations.corpus.queries import contract_of, segmentations_by_id
from annotations.inference.actions import shipped_model
from annotations.inference.models import ExternalSystem, RiskModel
from annotations.inference.queries import in_the_reader, stored_systems
from annotations.studies.models import Condition, StudyPolicy
from summarizers.documents.languages import named
from summarizers.errors import BadInput
from summarizers.evaluation.leaks import Known, seen_in_training
from summarizers.evaluation.results import REFERENCES, measure
from summarizers.systems import registry
from summarizers.systems.base import Context
from summarizers.systems.budget import Budget
from summarizers.systems.categories.grouping import NO_CLASSIFIER
from summarizers.systems.output import is_incomplete
from summarizers.systems.reading import Verdicts
from summarizers.systems.risk.protocol import Assessment
from summarizers.systems.risk.readability import remedy, unreadable_languages
from summarizers.systems.system import parse_system
from summarizers.types import Contract, Example, Progress
from workers.cache import loaded
from workers.handlers.experiments.signatures import precision_signature, system_signature
from workers.systems import known_to, lacking, practice_model, predicted_groups, summarizer_for


class Unusable(Exception):
    """This one summary cannot be had. The builder shows why, and the others are still made."""


@dataclass(frozen=True)
class Made:
    """`sentences` are numbers in `contract`. `verdicts` gives the plain lines, and is called only if they are shown.

    `scores` are an experiment's, in its further metrics, for the whole of `lines`.
    """

    contract: Contract
    sentences: list[int]
    lines: list[str]
    verdicts: Callable[[], Verdicts]
    scores: dict[str, float] = field(default_factory=dict)


class HeldOut:
    """This source gives the summaries of an experiment's first seed, each made while its policy was out of training."""

    def __init__(self, condition: Condition) -> None:
        experiment = condition.experiment
        if experiment is None or experiment.results is None:
            raise BadInput("Its experiment has been removed from the site.")
        self._experiment = experiment
        self._outcomes = experiment.outcomes.filter(
            summary__system=condition.system, summary__budget=condition.budget, summary__seed=0
        )
        self.signature = experiment.results.signatures.get(f"system {condition.system}", "")
        self.leakage_unchecked = condition.system in experiment.unchecked

    def summary_of(self, policy: StudyPolicy, example: Example, progress: Progress) -> Made:
        outcome = self._outcomes.filter(contract__service=policy.service_id).first()
        if outcome is None:
            raise Unusable("The experiment has no held-out summary of this policy.")
        segmentations = segmentations_by_id(outcome.contract.segmentations)
        if [one.version_id for one in segmentations] != policy.versions:
            raise Unusable("The experiment summarised another version of this policy.")
        contract, summary = contract_of(segmentations), outcome.summary
        _check_whole(summary.details)
        if summary.model:
            _check_readable(summary.model, contract)

        def verdicts() -> Verdicts:
            """The verdicts are the system's own model's, or else another's that the experiment also kept from this
            policy.
            """
            rankings = self._experiment.rankings.filter(contract=outcome.contract, seed=0).order_by("source")
            found = sorted((one.scores for one in rankings), key=lambda scores: scores.model_id != summary.model_id)
            own = next((scores.verdicts for scores in found if scores.model.card.cases), None)
            return own or _default_verdicts(Example(example.service, contract, group=example.group))

        is_whole = outcome.values["words"] == len(summary.text.split())
        further = (measure(*one) for one in product(self._experiment.plan.metric_names, REFERENCES))
        scores = {name: outcome.values[name] for name in further if is_whole and name in outcome.values}
        return Made(contract, summary.sentences, summary.text.splitlines(), verdicts, scores)


class Fresh:
    """This source runs a system that needs no training. Its model, classifier and declaration pass the leak guard."""

    def __init__(self, condition: Condition, budget: Budget) -> None:
        self._budget, self._model = budget, condition.model
        self._system = system = parse_system(condition.system, stored_systems())
        if system.trained and self._model is None:
            raise BadInput(f"The model {system.trained} has been removed since this condition was added.")
        self._classifier = in_the_reader(registry.CLASSIFIER) if system.by_category else None
        if system.by_category and self._classifier is None:
            raise BadInput(NO_CLASSIFIER.format(system.name))
        self._uploaded = ExternalSystem.objects.filter(name=system.stored, kind=registry.OUTPUTS).first()
        self._summarizer = summarizer_for(system)
        self._declared = self._summarizer.trained_on
        self.leakage_unchecked = self._declared is None
        self.signature = system_signature(system, self._model, self._summarizer.signature)
        if self._classifier:
            self.signature += f"|categories:{self._classifier.sha256[:12]}"
        for name, precision in precision_signature([system], self._model, self._classifier).items():
            self.signature += f"|{name}:{precision}"

    def summary_of(self, policy: StudyPolicy, example: Example, progress: Progress) -> Made:
        contract, groups = example.contract, None
        if self._uploaded and lacking(self._uploaded, {policy.service_id or 0: policy.versions}):
            raise Unusable("The uploaded outputs have none for this text of the policy.")
        names = {example.service: policy.service.name if policy.service else policy.name}
        _check_unseen(Known.declared(self._declared or (), names), example, self._system.name)
        if rewriter := self._system.rewriter:
            _check_unseen(known_to(practice_model(rewriter)), example, f"The rewriter {rewriter}")
        if self._classifier:
            _check_unseen(known_to(self._classifier), example, f"The classifier {self._classifier}")
            groups = predicted_groups(self._classifier, contract, progress)
        assessment = _assess(self._model, example) if self._model else None
        judgements = example.judgements if self._system.is_ceiling else {}
        context = Context(example.service, 0, assessment, groups, judgements, progress)
        output = self._summarizer.summarize(contract, self._budget, context)
        _check_whole(output.details)
        if assessment and assessment.guesses is not None:
            return Made(contract, output.sentences or [], output.lines, partial(Verdicts.of, assessment))
        return Made(contract, output.sentences or [], output.lines, partial(_default_verdicts, example))


def source_of(condition: Condition) -> HeldOut | Fresh:
    budget = condition.job_budget
    return Fresh(condition, budget) if budget else HeldOut(condition)


def _check_whole(details: Mapping[str, Any]) -> None:
    if is_incomplete(details):
        raise Unusable("The endpoint cut short or filtered its reply.")


def _default_verdicts(example: Example) -> Verdicts:
    return Verdicts.of(_assess(shipped_model(), example, ", which writes the plain lines,"))


def _assess(model: RiskModel, example: Example, role: str = "") -> Assessment:
    _check_unseen(known_to(model), example, f"The model {model}{role}")
    _check_readable(model, example.contract, role)
    return loaded(model).read(example.contract)


def _check_readable(model: RiskModel, contract: Contract, role: str = "") -> None:
    if languages := unreadable_languages(model.card, contract):
        raise Unusable(f"The model {model}{role} cannot read {named(languages)}. {remedy(languages)}")


def _check_unseen(known: Known, example: Example, name: str) -> None:
    if seen_in_training(known, [example]):
        raise Unusable(f"{name} was trained on this service, or on nearly the same text.")
