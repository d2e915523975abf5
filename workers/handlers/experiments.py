"""An experiment's own job. It runs twice: to divide the work, and when the parts are done, to write the report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from annotations.datasets.actions import count_test_run
from annotations.datasets.queries import dataset_named
from annotations.datasets.snapshots import take_snapshot
from annotations.experiments.actions import store_report
from annotations.experiments.models import Experiment
from annotations.experiments.report import report_files
from annotations.inference.models import RiskModel
from annotations.jobs.leases import Lease, Part
from summarizers.corpora.folds import LOCKED
from summarizers.errors import BadInput
from summarizers.evaluation import figures
from summarizers.evaluation.analysis import analyse
from summarizers.evaluation.leaks import Known, guard
from summarizers.evaluation.outcomes import Outcome, Ranking
from summarizers.evaluation.rounds import Round, divide, trainable
from summarizers.metrics.classification import Confusion
from summarizers.risk.trained import fingerprints_in
from summarizers.types import Example, stage
from workers.cache import examples_of, file_of
from workers.protocols import PROTOCOLS


def handle(lease: Lease) -> None:
    experiment = lease.job.experiment
    if not lease.job.children.exists():
        _divide(lease, experiment)
    elif lease.children_succeeded():
        _report(lease, experiment)


def _divide(lease: Lease, experiment: Experiment) -> None:
    plan, progress = experiment.plan, stage(lease.progress, 0, 0.03)
    protocol = PROTOCOLS.get(plan.protocol)
    experiment.snapshot = snapshot = take_snapshot(experiment.dataset, progress, protocol)
    experiment.training_snapshot = (
        take_snapshot(dataset_named(plan.train_on), progress, protocol) if plan.train_on else snapshot
    )
    lease.progress(0.03, "Checking for leaks")
    examples, others = examples_of(snapshot), examples_of(experiment.training_snapshot) if plan.train_on else None
    rounds = divide(plan, examples, others)
    models = {name: RiskModel.objects.get(pk=pk) for name, pk in experiment.trained.items()}
    known = {name: Known(model.card.services, fingerprints_in(file_of(model))) for name, model in models.items()}
    if others is not None and any(system.needs_training for system in plan.systems):
        known[f"each model from {plan.train_on}"] = Known.of(trainable(others))
    tested = {key for one in rounds for key in one.test}
    guarded = guard(known, [example for example in examples if example.service in tested])
    experiment.warnings = [*_notes(experiment, examples, rounds), *guarded.warnings]
    experiment.left_out = sorted(guarded.left_out)
    experiment.rounds = [
        asdict(Round(one.training, [key for key in one.test if key not in guarded.left_out])) for one in rounds
    ]
    parts = [
        Part(
            "experiment-task",
            f"{source}, fold {number + 1}" if plan.cross_validates else source,
            {"source": source, "round": number},
            "gpu" if systems[0].is_neural or (source in models and models[source].card.is_neural) else "cpu",
        )
        for source, systems in plan.by_source().items()
        for number, one in enumerate(experiment.rounds)
        if one["test"]
    ]
    with lease.hold():
        if plan.split == "test":
            runs = count_test_run(experiment.dataset)
            experiment.warnings.append(
                f"This is run {runs} against the locked test split. Each look makes it a weaker test."
            )
        experiment.save(update_fields=["snapshot", "training_snapshot", "rounds", "left_out", "warnings"])
        lease.fan_out(parts)


def _notes(experiment: Experiment, examples: Sequence[Example], rounds: Sequence[Round]) -> Iterator[str]:
    plan = experiment.plan
    if experiment.dataset.collection.invented:
        yield "These services are invented and model-labelled. The figures show the report, and prove nothing."
    if experiment.snapshot and (unlabelled := experiment.snapshot.contracts.filter(labelled=0).count()):
        yield f"Services with no label at all were neither trained on nor tested: {unlabelled}."
    if plan.split != "test" and (locked := sum(example.fold == LOCKED for example in examples)):
        yield f"The {locked} services of the locked test split were neither trained on nor tested."
    everyone = sum(len(one.test) for one in rounds)
    if plan.cross_validates and (dropped := sum(everyone - len(one.test) - len(one.training) for one in rounds)):
        yield f"The published folds part services that share their text. One was kept out of training {dropped} times."


def _report(lease: Lease, experiment: Experiment) -> None:
    lease.progress(0.2, "Computing intervals and tests")
    snapshot = experiment.snapshot
    assert snapshot is not None
    reports = [child.result for child in lease.job.children.order_by("id")]
    results = analyse(
        experiment.plan,
        [example for example in examples_of(snapshot) if example.service in experiment.folds],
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
        url = experiment.get_absolute_url()
        lease.succeed(url=url, links=[{"text": "Open the report", "url": url}])


def _signatures(experiment: Experiment, reported: Sequence[dict[str, str]]) -> dict[str, str]:
    signatures = {"design": f"{experiment.design}|grouped-by-service|seeds:{experiment.plan.seeds}"}
    if experiment.training_snapshot and experiment.plan.train_on:
        signatures["training snapshot"] = experiment.training_snapshot.hash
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
        Outcome(system, budget, seed, service, Confusion(*confusion) if confusion else None, values)
        for system, budget, seed, service, confusion, values in experiment.outcomes.values_list(*columns)
    ]


def _rankings(experiment: Experiment) -> list[Ranking]:
    return [
        Ranking(one.source, one.seed, one.contract.service.key, one.scores.verdicts, one.scores.model.card.threshold)
        for one in experiment.rankings.select_related("contract__service", "scores").prefetch_related("scores__model")
    ]
