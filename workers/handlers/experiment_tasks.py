"""One part of an experiment: the systems that share a risk model, or one baseline, in one round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract, Snapshot
from annotations.datasets.snapshots import frozen_contracts
from annotations.experiments.models import Experiment, Outcome, Ranking
from annotations.inference.actions import record_model, store_model_file, store_scores
from annotations.inference.models import RiskModel, Summary
from annotations.jobs.leases import Lease
from summarizers.catalog import System
from summarizers.evaluation.outcomes import score_summary
from summarizers.evaluation.plan import Plan
from summarizers.metrics.scorer import Scorer
from summarizers.reading import Verdicts
from summarizers.risk.card import Card
from summarizers.risk.protocol import Assessment, Training
from summarizers.risk.trained import Trained, train
from summarizers.summarize import learn, write
from summarizers.types import Example, Progress, stage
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
    """What one seed produced. `made` is the file and card of a model that was trained for it."""

    seed: int
    made: tuple[tuple[str, str], Card] | None = None
    verdicts: list[tuple[Tested, Verdicts]] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)


def handle(lease: Lease) -> None:
    experiment, arguments = Experiment.objects.get(job=lease.job.parent_id), lease.job.arguments
    plan, keys, source = experiment.plan, experiment.rounds[arguments["round"]], experiment.training_snapshot
    assert experiment.snapshot is not None and source is not None
    systems = plan.by_source()[arguments["source"]]
    first, tests = systems[0], _tests(experiment.snapshot, keys["test"])
    training = [one for one in examples_of(source) if one.service in keys["training"]] if first.needs_training else []
    stored = RiskModel.objects.get(pk=experiment.trained[first.trained]) if first.trained else None
    trained, learnt = loaded(stored) if stored else None, learn(first, training)
    runs = [Run(seed) for seed in range(max(map(plan.runs, systems)))]
    for run in runs:
        progress = stage(lease.progress, run.seed / len(runs), (run.seed + 1) / len(runs))
        if first.method:
            own = Training(training, run.seed, stage(progress, 0, 0.8), lease.record_loss)
            trained = train(first, own, provenance(source), with_cases=any(system.needs_cases for system in systems))
            run.made, progress = (store_model_file(trained.to_bytes()), trained.card), stage(progress, 0.8, 1)
        _test(run, plan, systems, tests, trained, learnt, progress)
    splitters = {segmentation.splitter for tested in tests for segmentation in tested.segmentations}
    signatures = {**scorer().signatures, **{f"splitter {name.partition('+')[0]}": name for name in sorted(splitters)}}
    with lease.hold():
        for run in runs:
            name = f"{lease.job.title}, seed {run.seed}"
            model = record_model(name, RiskModel.Origin.FOLD, *run.made, source) if run.made else stored
            _store(run, experiment, first.source, model)
        lease.succeed(signatures=signatures | _system_signatures(systems, stored), warnings=scorer().warnings)


def _tests(snapshot: Snapshot, keys: Sequence[str]) -> list[Tested]:
    return [
        Tested(example, contract, segmentations_by_id(contract.segmentations))
        for example, contract in zip(examples_of(snapshot), frozen_contracts(snapshot), strict=True)
        if example.service in keys
    ]


def _test(
    run: Run,
    plan: Plan,
    systems: Sequence[System],
    tests: Sequence[Tested],
    trained: Trained | None,
    learnt: Any,
    progress: Progress,
) -> None:
    for number, tested in enumerate(tests):
        progress(number / len(tests), f"Summarising and scoring {tested.example.service}")
        assessment = trained.assess(tested.example.contract) if trained else None
        if assessment and (run.made or run.seed == 0):
            run.verdicts.append((tested, Verdicts.of(assessment)))
        for system in systems:
            if system.summarises and run.seed < plan.runs(system):
                run.outcomes += _outcomes(system, plan, tested, assessment, learnt, run.seed)


def _outcomes(
    system: System, plan: Plan, tested: Tested, assessment: Assessment | None, learnt: Any, seed: int
) -> Iterator[Outcome]:
    for budget in plan.budgets:
        output = write(system, tested.example, budget, assessment, learnt, seed)
        sentences = [tested.example.contract.sentences[number] for number in output.sentences or ()]
        summary = Summary(
            service_id=tested.contract.service_id,
            system=system.name,
            options=system.settings,
            budget=str(budget),
            seed=seed,
            sentences=output.sentences or [],
            spans=[[tested.segmentations[one.document].version_id, one.start, one.end] for one in sentences],
            text=output.text,
        )
        confusion, values = score_summary(output, tested.example, budget, scorer())
        yield Outcome(contract=tested.contract, summary=summary, confusion=confusion or [], values=values)


def _store(run: Run, experiment: Experiment, source: str, model: RiskModel | None) -> None:
    if model:
        Ranking.objects.bulk_create(
            Ranking(
                experiment=experiment,
                contract=tested.contract,
                source=source,
                seed=run.seed,
                scores=store_scores(model, tested.segmentations, verdicts),
            )
            for tested, verdicts in run.verdicts
        )
    for outcome in run.outcomes:
        outcome.experiment, outcome.summary.model = experiment, model
    Summary.objects.bulk_create(outcome.summary for outcome in run.outcomes)
    Outcome.objects.bulk_create(run.outcomes)


def _system_signatures(systems: Sequence[System], stored: RiskModel | None) -> dict[str, str]:
    def signature(system: System) -> Iterator[str]:
        yield from [f"model:{stored.sha256[:12]}"] if stored else []
        yield from (method.name for method in system.methods)
        yield from (f"{name}:{value}" for name, value in system.settings.items() if value != "")

    return {f"system {system.name}": "|".join(signature(system)) for system in systems}
