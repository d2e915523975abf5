"""One part of an experiment: the systems that share a risk model, or one baseline, on one fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract
from annotations.experiments.models import Experiment, Outcome, Ranking
from annotations.experiments.queries import contracts_in_folds
from annotations.inference.actions import record_model, store_model_file, store_scores
from annotations.inference.models import RiskModel, Summary
from annotations.jobs.leases import Lease
from summarizers.catalog import System
from summarizers.evaluation.outcomes import score_summary
from summarizers.evaluation.plan import Plan, Task
from summarizers.evaluation.references import lines_of
from summarizers.metrics.scorer import Scorer
from summarizers.risk.protocol import Assessment
from summarizers.risk.trained import Trained, train
from summarizers.summarize import summarize
from summarizers.types import Example, Progress, Scores, stage
from workers.cache import examples_of, loaded
from workers.handlers.training import provenance

scorer = cache(Scorer)


@dataclass(frozen=True)
class Tested:
    example: Example
    contract: FrozenContract
    segmentations: list[Segmentation]


@dataclass
class Run:
    """What one seed produced. `file` is set if a model was trained for it."""

    seed: int
    trained: Trained | None = None
    file: tuple[str, str] | None = None
    risks: list[tuple[Tested, Scores]] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)


def handle(lease: Lease) -> None:
    experiment = Experiment.objects.get(job=lease.job.parent_id)
    plan, snapshot, arguments = experiment.plan, experiment.snapshot, lease.job.arguments
    assert snapshot is not None
    task = next(task for task in plan.tasks() if (task.source, task.fold) == (arguments["source"], arguments["fold"]))
    pairs = list(zip(examples_of(snapshot), contracts_in_folds(experiment), strict=True))
    training = [example for example, contract in pairs if contract.fold != task.fold]
    tests = [
        Tested(example, contract, segmentations_by_id(contract.segmentations))
        for example, contract in pairs
        if contract.fold == task.fold and example.service not in experiment.left_out
    ]
    first = task.systems[0]
    stored = RiskModel.objects.get(pk=experiment.trained[first.trained]) if first.trained else None
    runs = [Run(seed, loaded(stored) if stored else None) for seed in range(max(map(plan.runs, task.systems)))]
    for run in runs:
        progress = stage(lease.progress, run.seed / len(runs), (run.seed + 1) / len(runs))
        if first.method:
            run.trained = train(first, training, provenance(snapshot), seed=run.seed, progress=stage(progress, 0, 0.8))
            run.file, progress = store_model_file(run.trained.to_bytes()), stage(progress, 0.8, 1)
        _test(run, plan, task, tests, progress)
    splitters = {segmentation.splitter for tested in tests for segmentation in tested.segmentations}
    signatures = {**scorer().signatures, **{f"splitter {name.partition('+')[0]}": name for name in sorted(splitters)}}
    with lease.hold():
        for run in runs:
            _store(run, experiment, task, stored)
        lease.succeed(signatures=signatures | _system_signatures(task.systems, stored), warnings=scorer().warnings)


def _test(run: Run, plan: Plan, task: Task, tests: Sequence[Tested], progress: Progress) -> None:
    systems = [system for system in task.systems if system.summarises and run.seed < plan.runs(system)]
    for number, tested in enumerate(tests):
        progress(number / len(tests), f"Summarising and scoring {tested.example.service}")
        assessment = run.trained.model.assess(tested.example.contract) if run.trained else None
        if assessment and (run.file or run.seed == 0):
            run.risks.append((tested, assessment.risk))
        for system in systems:
            run.outcomes += _outcomes(system, plan, tested, assessment, run.seed)


def _outcomes(
    system: System, plan: Plan, tested: Tested, assessment: Assessment | None, seed: int
) -> Iterator[Outcome]:
    contract = tested.example.contract
    for budget in plan.budgets:
        chosen = summarize(system, tested.example, budget, assessment, seed)
        sentences = [contract.sentences[number] for number in chosen]
        summary = Summary(
            service_id=tested.contract.service_id,
            system=system.name,
            options=system.settings,
            budget=str(budget),
            seed=seed,
            sentences=chosen,
            spans=[[tested.segmentations[one.document].version_id, one.start, one.end] for one in sentences],
            text=lines_of(contract, chosen),
        )
        confusion, values = score_summary(summary.text, chosen, tested.example, budget, scorer())
        yield Outcome(contract=tested.contract, summary=summary, confusion=confusion, values=values)


def _store(run: Run, experiment: Experiment, task: Task, model: RiskModel | None) -> None:
    if run.trained and run.file:
        name = f"{task.source}, fold {task.fold + 1}, seed {run.seed}"
        model = record_model(name, RiskModel.Origin.FOLD, run.file, run.trained.card, experiment.snapshot)
    if model:
        Ranking.objects.bulk_create(
            Ranking(
                experiment=experiment,
                contract=tested.contract,
                source=task.source,
                seed=run.seed,
                scores=store_scores(model, tested.segmentations, risk),
            )
            for tested, risk in run.risks
        )
    for outcome in run.outcomes:
        outcome.experiment, outcome.summary.model = experiment, model
    Summary.objects.bulk_create(outcome.summary for outcome in run.outcomes)
    Outcome.objects.bulk_create(run.outcomes)


def _system_signatures(systems: Sequence[System], stored: RiskModel | None) -> dict[str, str]:
    origin = [f"model:{stored.sha256[:12]}"] if stored else []
    return {
        f"system {system.name}": "|".join(
            [
                *origin,
                *(method.name for method in system.methods),
                *(f"{name}:{value}" for name, value in system.settings.items()),
            ]
        )
        for system in systems
    }
