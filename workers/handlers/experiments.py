"""An experiment's own job. It runs twice: to divide the work, and when the parts are done, to write the report."""

from collections.abc import Sequence

from annotations.datasets.snapshots import take_snapshot
from annotations.experiments.actions import store_report
from annotations.experiments.models import Experiment
from annotations.experiments.queries import contracts_in_folds
from annotations.experiments.report import report_files
from annotations.inference.models import RiskModel
from annotations.jobs.leases import Lease, Part
from summarizers.errors import BadInput
from summarizers.evaluation import figures
from summarizers.evaluation.analysis import analyse
from summarizers.evaluation.leaks import guard
from summarizers.evaluation.outcomes import Outcome, Ranking
from summarizers.metrics.classification import Confusion
from summarizers.types import stage
from workers.cache import examples_of, loaded


def handle(lease: Lease) -> None:
    experiment = lease.job.experiment
    if not lease.job.children.exists():
        _divide(lease, experiment)
    elif lease.children_succeeded():
        _report(lease, experiment)


def _divide(lease: Lease, experiment: Experiment) -> None:
    plan = experiment.plan
    experiment.snapshot = snapshot = take_snapshot(experiment.dataset, stage(lease.progress, 0, 0.03))
    lease.progress(0.03, "Checking for leaks")
    examples = examples_of(snapshot)
    guarded = guard({name: loaded(RiskModel.objects.get(pk=pk)) for name, pk in experiment.trained.items()}, examples)
    contracts = contracts_in_folds(experiment)
    groups = len({contract.group for contract in contracts})
    if any(system.method for system in plan.systems) and groups < plan.folds:
        remedy = f"Use {groups} folds, or import more services." if groups > 1 else "Import more services."
        raise BadInput(
            f"{experiment.dataset} has too few independent services ({groups}) for {plan.folds} folds. {remedy}"
        )
    experiment.left_out, experiment.warnings = sorted(guarded.left_out), guarded.warnings
    if unlabelled := snapshot.contracts.count() - len(contracts):
        experiment.warnings.append(f"Services with no label at all were neither trained on nor tested: {unlabelled}.")
    if experiment.dataset.collection.invented:
        experiment.warnings.insert(
            0, "These services are invented and model-labelled. The figures show the report, and prove nothing."
        )
    tested = {contract.fold for contract in contracts if contract.service.key not in guarded.left_out}
    parts = [
        Part(
            "experiment-task", f"{task.source}, fold {task.fold + 1}", {"source": task.source, "fold": task.fold}, "cpu"
        )
        for task in plan.tasks()
        if task.fold in tested
    ]
    with lease.hold():
        experiment.save(update_fields=["snapshot", "left_out", "warnings"])
        lease.fan_out(parts)


def _report(lease: Lease, experiment: Experiment) -> None:
    lease.progress(0.2, "Computing intervals and tests")
    snapshot = experiment.snapshot
    assert snapshot is not None
    tested = [example for example in examples_of(snapshot) if example.service not in experiment.left_out]
    reports = [child.result for child in lease.job.children.order_by("id")]
    results = analyse(
        experiment.plan,
        tested,
        _outcomes(experiment),
        _rankings(experiment),
        snapshot=snapshot.hash,
        signatures=_signatures(experiment, [report["signatures"] for report in reports]),
        warnings=[
            *experiment.warnings,
            *dict.fromkeys(warning for report in reports for warning in report["warnings"]),
        ],
    )
    lease.progress(0.7, "Drawing the plots")
    experiment.results_json = results.to_json()
    files = report_files(experiment, results, dict(figures.draw(results)))
    with lease.hold():
        store_report(experiment, files)
        lease.succeed(
            url=experiment.get_absolute_url(), links=[{"text": "Open the report", "url": experiment.get_absolute_url()}]
        )


def _signatures(experiment: Experiment, reported: Sequence[dict[str, str]]) -> dict[str, str]:
    signatures = {"folds": f"{experiment.plan.folds}|grouped-by-service|seeds:{experiment.plan.seeds}"}
    for name, value in (item for part in reported for item in part.items()):
        if signatures.setdefault(name, value) != value:
            raise BadInput(
                f"Two workers disagree on {name} ({signatures[name]} and {value}), so their scores cannot be compared. "
                "Install the same packages and WordNet on all of them, and launch the experiment again."
            )
    return signatures


def _outcomes(experiment: Experiment) -> list[Outcome]:
    columns = ("summary__system", "summary__budget", "summary__seed", "contract__service__key", "confusion", "values")
    return [
        Outcome(system, budget, seed, service, Confusion(*confusion), values)
        for system, budget, seed, service, confusion, values in experiment.outcomes.values_list(*columns)
    ]


def _rankings(experiment: Experiment) -> list[Ranking]:
    return [
        Ranking(one.source, one.seed, one.contract.service.key, one.scores.risk, one.scores.model.card.threshold)
        for one in experiment.rankings.select_related("contract__service", "scores").prefetch_related("scores__model")
    ]
