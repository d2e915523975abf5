"""An experiment's report is written when its parts are done, and again when someone adds scores or verdicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from django.utils import timezone

from annotations.datasets.snapshots import data_hash
from annotations.experiments import by_service
from annotations.experiments.actions import store_report
from annotations.experiments.judging import Judged
from annotations.experiments.models import Experiment, ServiceScores
from annotations.experiments.queries import scored_summaries
from annotations.experiments.report import experiment_files, report_of
from annotations.experiments.tasks import AddScores, AddVerdicts, DrawTables
from annotations.inference.models import RiskModel
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from summarizers.errors import BadInput, listed
from summarizers.evaluation import figures
from summarizers.evaluation.analysis import analyse
from summarizers.evaluation.category_analysis import Predictions, analyse_categories
from summarizers.evaluation.outcomes import Ranking
from summarizers.evaluation.presentation import Presentation
from summarizers.evaluation.results import Results, Run
from summarizers.evaluation.uploads import read_scores
from summarizers.io.scratch import Spool
from summarizers.io.sources import single_file
from summarizers.metrics.registry import chosen_metrics
from summarizers.systems.output import REWRITES
from summarizers.systems.registry import REWRITING
from summarizers.types import Progress, stage
from workers.handlers.experiments.services import tested_in
from workers.handlers.experiments.signatures import PRECISION
from workers.handlers.experiments.verdicts import take_verdicts
from workers.systems import practice_model


def write_report(lease: Lease, experiment: Experiment) -> None:
    earlier = _added(Experiment.objects, experiment)
    lease.progress(0.1, "Reading the results")
    run = experiment.results.run if experiment.results else _run(experiment)
    results = _results(experiment, stage(lease.progress, 0.1, 0.6))
    results = replace(results, run=run, presentation=Presentation(**experiment.presentation))
    _publish(lease, experiment, results, earlier, Spool(by_service.pack(experiment)))


def handle_tables(lease: Lease, task: DrawTables) -> None:
    """The stored figures are drawn again as they are, whichever release computed them."""
    experiment = task.experiment
    assert experiment.results is not None
    earlier = (experiment.uploaded, experiment.judged, experiment.presentation)
    experiment.presentation = asdict(task.presentation)
    _publish(lease, experiment, replace(experiment.results, presentation=task.presentation), earlier, None)


def _added(rows: Any, experiment: Experiment) -> tuple[Any, ...]:
    return rows.values_list("uploaded", "judged", "presentation").get(pk=experiment.pk)


def _publish(
    lease: Lease,
    experiment: Experiment,
    results: Results,
    earlier: tuple[Any, ...],
    scores: Iterable[ServiceScores] | None,
) -> None:
    lease.progress(0.7, "Drawing the plots")
    experiment.results = results
    experiment.results_json = results.to_json()
    report = report_of(experiment, results)
    files = experiment_files(experiment, results, report, figures.draw(report, results.displayed().curves))
    with lease.hold():
        if _added(Experiment.objects.select_for_update(), experiment) != earlier:
            raise BadInput(
                "Other scores were added to this experiment meanwhile, or other tables chosen. Retry this job."
            )
        store_report(experiment, files, scores)
        url = experiment.get_absolute_url()
        lease.succeed(url=url, links=[{"text": "Open the report", "url": url}])


def _run(experiment: Experiment) -> Run:
    assert experiment.snapshot is not None
    timings: dict[str, float] = defaultdict(float)
    for part in experiment.job.children.order_by("id"):
        if part.started and part.finished:
            timings[part.task.source] += (part.finished - part.started).total_seconds()
    launched = experiment.job.created
    return Run(
        version("privsum"),
        launched.isoformat(timespec="seconds"),
        round((timezone.now() - launched).total_seconds(), 2),
        {source: round(seconds, 2) for source, seconds in timings.items()},
        data_hash(experiment.snapshot),
    )


def handle_scores(lease: Lease, task: AddScores) -> None:
    """A metric that was uploaded before is replaced whole."""
    experiment, source = task.experiment, task.source
    ids = {(one.service, one.system, one.budget, one.seed): pk for pk, one in scored_summaries(experiment)}
    services = dict(experiment.outcomes.values_list("contract__service__key", "contract__service__name"))
    with uploads.on_disk(source) as path:
        found = read_scores(single_file(path, source["name"]), ids, services, experiment.plan.metric_names)
    for metric, scores in found.items():
        by_outcome = {str(ids[place]): score for place, score in scores.items()}
        scored = {(service, budget) for service, _, budget, _ in scores}
        budgets = {budget for _, budget in scored}
        absent = sorted({service for service in services for budget in budgets if (service, budget) not in scored})
        experiment.uploaded[metric] = {"source": source["name"], "scores": by_outcome, "absent": absent}
    write_report(lease, experiment)
    uploads.discard(source)


def handle_verdicts(lease: Lease, task: AddVerdicts) -> None:
    experiment = task.experiment
    lease.progress(0, "Resolving the verdicts")
    experiment.judged = asdict(take_verdicts(experiment))
    write_report(lease, experiment)


def _results(experiment: Experiment, progress: Progress) -> Results:
    plan, snapshot = experiment.plan, experiment.snapshot
    assert snapshot is not None
    reports = [child.result for child in experiment.job.children.order_by("id")]
    examples = tested_in(experiment)
    contracts = {one.service: one.number for one in examples.listed}
    signatures = _signatures(experiment, [report["signatures"] for report in reports])
    reported = dict.fromkeys(warning for report in reports for warning in report["warnings"])
    warnings = [
        *experiment.warnings,
        *reported,
        *_rewriters_notes(experiment),
        *_upload_warnings(experiment),
        *Judged(**experiment.judged).warnings,
    ]
    if plan.classifies and snapshot.scheme:
        return analyse_categories(
            plan,
            examples,
            lambda service: _predictions(experiment, contracts[service]),
            snapshot.scheme,
            snapshot=snapshot.hash,
            signatures=signatures,
            warnings=warnings,
        )
    return analyse(
        plan,
        examples,
        (one for _, one in scored_summaries(experiment)),
        _rankings(experiment, contracts),
        snapshot=snapshot.hash,
        signatures=signatures,
        warnings=warnings,
        uploaded=sorted(experiment.uploaded),
        unchecked=experiment.unchecked,
        progress=progress,
    )


def _rewriters_notes(experiment: Experiment) -> Iterator[str]:
    """A rewriter that mostly quotes would be faithful for nothing, so the report says how often it did."""
    for system in (one for one in experiment.plan.systems if one.rewriter or one.baseline is REWRITING):
        details = experiment.outcomes.filter(summary__system=system.name).values_list("summary__details", flat=True)
        kinds = Counter(line["kind"] for own in details.iterator(chunk_size=100) for line in own[REWRITES])
        yield (
            f"Of {system.name}'s {kinds.total():,} lines, over all its seeds and budgets, {kinds['rewrite']:,} are "
            f"rewrites, {kinds['case']:,} are their case's line and {kinds['quote']:,} are quotes."
        )
        options = practice_model(system.rewriter).card.options if system.rewriter else system.settings
        for metric in (one for one in chosen_metrics(experiment.plan.metrics) if one.entry.name == "faithfulness"):
            if metric.entry.settings(metric.options)["model"] == options["checker"]:
                yield (
                    f"The model that scores faithfulness also chose {system.name}'s lines, so that score flatters it. "
                    "For a second opinion, use faithfulness:model=NAME."
                )


def _upload_warnings(experiment: Experiment) -> Iterator[str]:
    for metric, upload in sorted(experiment.uploaded.items()):
        if absent := upload["absent"]:
            yield f"{metric} was not uploaded for {len(absent)} services, so leaves them out: {listed(absent, 200)}."


def _signatures(experiment: Experiment, reported: Sequence[dict[str, str]]) -> dict[str, str]:
    grouping = "by-segment" if experiment.plan.split == "published" else "grouped-by-service"
    signatures = {"design": f"{experiment.design}|{grouping}|seeds:{experiment.plan.seeds}"}
    if experiment.training_snapshot and experiment.plan.train_on:
        signatures["training snapshot"] = experiment.training_snapshot.hash
    signatures |= {f"metric {name}": f"uploaded|{one['source']}" for name, one in sorted(experiment.uploaded.items())}
    if verdicts := Judged(**experiment.judged).signature:
        signatures["verdicts"] = verdicts
    for name, value in (item for part in reported for item in part.items()):
        if name == PRECISION:
            signatures[name] = ", ".join(sorted({part[name] for part in reported if name in part}))
        elif signatures.setdefault(name, value) != value:
            raise BadInput(
                f"Two workers disagree on {name} ({signatures[name]} and {value}), so their scores cannot be compared. "
                "Install the same packages on all of them, and launch the experiment again."
            )
    return signatures


def _predictions(experiment: Experiment, contract: int) -> Predictions:
    found = experiment.category_predictions.filter(contract=contract).values_list("system", "seed", "segments")
    return {(system, seed): [categories for *_, categories in segments] for system, seed, segments in found}


def _rankings(experiment: Experiment, contracts: Mapping[str, int]) -> Callable[[str], Iterator[Ranking]]:
    model_of = cache(lambda pk: RiskModel.objects.get(pk=pk))

    def rankings_of(service: str) -> Iterator[Ranking]:
        for one in experiment.rankings.filter(contract=contracts[service]).select_related("scores"):
            one.scores.model = model_of(one.scores.model_id)
            yield Ranking(one.source, one.seed, service, one.scores.verdicts, one.scores.model.card.threshold)

    return rankings_of
