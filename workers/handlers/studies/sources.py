"""Where a condition's summaries come from: an experiment's held-out outputs, or a system that is run now."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from annotations.corpus.queries import contract_of, segmentations_by_id
from annotations.experiments.models import Outcome
from annotations.inference.actions import shipped_model
from annotations.inference.models import RiskModel
from annotations.studies.models import Condition, StudyPolicy
from summarizers.budget import Budget
from summarizers.catalog import System, parse_system
from summarizers.evaluation.leaks import Known, seen_in_training
from summarizers.model_files import fingerprints_in
from summarizers.output import Output
from summarizers.reading import Verdicts
from summarizers.risk.protocol import Assessment
from summarizers.summarize import write
from summarizers.types import Contract, Example
from workers.cache import file_of, loaded


class Unusable(Exception):
    """This one summary cannot be had. The builder shows why, and the others are still made."""


@dataclass(frozen=True)
class Made:
    """`sentences` are numbers in `contract`. `verdicts` gives the plain lines, and is called only if they are shown."""

    contract: Contract
    sentences: list[int]
    lines: list[str]
    verdicts: Callable[[], Verdicts]


def summary_of(condition: Condition, policy: StudyPolicy, example: Example) -> Made:
    budget = condition.job_budget
    return _written(condition, budget, example) if budget else _held_out(condition, policy, example)


def _held_out(condition: Condition, policy: StudyPolicy, example: Example) -> Made:
    wanted = {"summary__system": condition.system, "summary__budget": condition.budget, "summary__seed": 0}
    outcome = Outcome.objects.filter(
        experiment=condition.experiment_id, contract__service=policy.service_id, **wanted
    ).first()
    if outcome is None:
        raise Unusable("The experiment has no held-out summary of this policy.")
    segmentations = segmentations_by_id(outcome.contract.segmentations)
    if [one.version_id for one in segmentations] != policy.versions:
        raise Unusable("The experiment summarised another version of this policy.")
    contract, summary = contract_of(segmentations), outcome.summary

    def verdicts() -> Verdicts:
        """By the system's own model, or else by another that the experiment also kept from this policy."""
        rankings = outcome.experiment.rankings.filter(contract=outcome.contract, seed=0).order_by("source")
        found = sorted((one.scores for one in rankings), key=lambda scores: scores.model_id != summary.model_id)
        own = next((scores.verdicts for scores in found if scores.model.card.cases), None)
        return own or _default_verdicts(Example(example.service, contract, group=example.group))

    return Made(contract, summary.sentences, summary.text.splitlines(), verdicts)


def _written(condition: Condition, budget: Budget, example: Example) -> Made:
    model = condition.model
    system = parse_system(condition.system, [model.name] if model else [])
    assessment = _assess(model, example) if model else None
    output = _run(system, example, budget, assessment)
    has_lines = assessment is not None and assessment.guesses is not None
    verdicts = partial(Verdicts.of, assessment) if assessment and has_lines else partial(_default_verdicts, example)
    return Made(example.contract, output.sentences or [], output.lines, verdicts)


def _run(system: System, example: Example, budget: Budget, assessment: Assessment | None) -> Output:
    return write(system, example, budget, assessment, None, 0)


def _default_verdicts(example: Example) -> Verdicts:
    return Verdicts.of(_assess(shipped_model(), example, ", which writes the plain lines,"))


def _assess(model: RiskModel, example: Example, role: str = "") -> Assessment:
    if seen_in_training(_known(model, model.sha256), [example]):
        raise Unusable(f"The model {model}{role} was trained on this service, or on nearly the same text.")
    return loaded(model).assess(example.contract)


@lru_cache(maxsize=3)
def _known(model: RiskModel, _hash: str) -> Known:
    return Known(model.card.services, fingerprints_in(file_of(model), model.name))
