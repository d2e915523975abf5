"""One part of an experiment: the systems that share a risk model, or one other summarizer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from annotations.corpus.queries import unread_in
from annotations.experiments.models import Experiment, Outcome, Ranking
from annotations.experiments.tasks import RunSummarizers
from annotations.inference.actions import record_model, store_model_file, store_scores
from annotations.inference.models import RiskModel, Summary
from annotations.jobs.leases import Lease
from summarizers.errors import listed
from summarizers.evaluation.lengths import is_held_to
from summarizers.evaluation.outcomes import held_to, risks_in, score_summaries
from summarizers.evaluation.references import source_of
from summarizers.metrics.registry import USUAL, build_metrics
from summarizers.systems.base import Context, Summarizer
from summarizers.systems.budget import Budget
from summarizers.systems.categories.grouping import Groups, chosen_by_group, groups_of
from summarizers.systems.output import Output
from summarizers.systems.reading import Verdicts
from summarizers.systems.registry import REWRITING
from summarizers.systems.rewriting.summarizer import Rewriting
from summarizers.systems.rewriting.training import train_for_fold
from summarizers.systems.risk.card import Card
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Trained, train
from summarizers.systems.system import System
from summarizers.types import Progress, Segment, stage
from workers.cache import loaded
from workers.handlers.experiments.services import Tested, tested_in, training_for
from workers.handlers.experiments.signatures import system_signature
from workers.handlers.training import provenance
from workers.systems import summarizer_for


@dataclass
class Run:
    """What one seed produced. `made` is the file and card of a model that was trained for it."""

    seed: int
    made: tuple[tuple[str, str], Card] | None = None
    verdicts: list[tuple[Tested, Verdicts]] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)


def handle(lease: Lease, task: RunSummarizers) -> None:
    experiment = Experiment.objects.get(job=lease.job.parent_id)
    plan, source = experiment.plan, experiment.training_snapshot
    assert source is not None
    systems = plan.by_source()[task.source]
    first, tests = systems[0], tested_in(experiment, task.rounds)
    training = training_for(experiment, first, task.rounds[0])
    stored = RiskModel.objects.get(pk=experiment.trained[first.trained]) if first.trained else None
    trained = loaded(stored) if stored else None
    summarizers = [(one, summarizer_for(one, training)) for one in systems if one.baseline is not REWRITING]
    runs = [Run(seed) for seed in range(max(map(plan.runs, systems)))]
    checkpoints = []
    for run in runs:
        progress = stage(lease.progress, run.seed / len(runs), (run.seed + 1) / len(runs))
        own = Training(training, run.seed, stage(progress, 0, 0.8), lease.record_loss)
        if first.baseline is REWRITING:
            rewriter = train_for_fold(own, first.options, provenance(source), [one.example.contract for one in tests])
            summarizers, progress = [(first, Rewriting.alone(rewriter))], stage(progress, 0.8, 1)
            checkpoints.append(rewriter.model.checkpoint)
        if first.method:
            trained = train(first, own, provenance(source), with_cases=any(system.needs_cases for system in systems))
            run.made, progress = (store_model_file(trained.to_bytes()), trained.card), stage(progress, 0.8, 1)
        _test(run, experiment, summarizers, tests, trained, progress)
    splitters = {segmentation.splitter for tested in tests for segmentation in tested.segmentations}
    signatures = {
        **{
            name if name in USUAL else f"metric {name}": one.signature
            for name, one in build_metrics(plan.metrics).items()
        },
        **{f"splitter {name.partition('+')[0]}": name for name in sorted(splitters)},
        **{f"system {one.name}": system_signature(one, stored, made.signature) for one, made in summarizers},
    }
    exchanges = [
        one for run in runs for outcome in run.outcomes for one in outcome.summary.details.get("exchanges", ())
    ]
    if exchanges:
        signatures[f"answered for {first.name}"] = ", ".join(sorted({one["model"] or "unnamed" for one in exchanges}))
    with lease.hold():
        for run in runs:
            name = f"{lease.job.title[:280]}, seed {run.seed}"
            model = record_model(name, RiskModel.Origin.FOLD, *run.made, source) if run.made else stored
            _store(run, experiment, first.source, model)
        lease.succeed(signatures=signatures, warnings=_warnings(runs))
    for checkpoint in checkpoints:
        checkpoint.discard()


def _test(
    run: Run,
    experiment: Experiment,
    summarizers: Sequence[tuple[System, Summarizer]],
    tests: Sequence[Tested],
    trained: Trained | None,
    progress: Progress,
) -> None:
    plan = experiment.plan
    due = [(system, made) for system, made in summarizers if system.summarises and run.seed < plan.runs(system)]
    for number, tested in enumerate(tests):
        example, own = tested.example, stage(progress, number / len(tests), (number + 1) / len(tests))
        own(0, f"Summarising and scoring {example.service}")
        assessment = trained.assess(example.contract) if trained else None
        if assessment and (run.made or run.seed == 0):
            run.verdicts.append((tested, Verdicts.of(assessment)))
        context = Context(example.service, run.seed, assessment, progress=own)
        made = [one for pair in due for one in _summaries(experiment, *pair, tested, context)]
        scored = score_summaries([held for _, held in made], example, against=plan.against, further=plan.metrics)
        if "faithfulness" in plan.metric_names:
            checker: Any = build_metrics(plan.metrics)["faithfulness"]
            for summary, (output, _) in made:
                found = checker.unsupported(output.lines, source_of(example.contract))
                summary.details = {**summary.details, "unsupported": list(found.items())}
        run.outcomes += (
            Outcome(
                contract=tested.contract,
                summary=summary,
                confusion=confusion or [],
                values=values,
                risks=risks_in(output, example) if plan.against_labels else None,
            )
            for (summary, (output, _)), (confusion, values) in zip(made, scored, strict=True)
        )


def _summaries(
    experiment: Experiment, system: System, summarizer: Summarizer, tested: Tested, context: Context
) -> Iterator[tuple[Summary, tuple[Output, bool]]]:
    """Give the system's summary at each budget, with the part of it that is scored."""
    example, seed = tested.example, context.seed
    groups = _groups(experiment, tested) if system.by_category else None
    context = replace(context, groups=groups, judgements=example.judgements if system.is_ceiling else {})
    for budget in experiment.plan.budgets:
        own = budget
        if (words := _words_of_leader(experiment, system, tested, budget)) is not None:
            # With room for one more sentence it reaches the length, and is then cut to it exactly.
            own = Budget(words + max(sentence.words for sentence in example.contract.sentences), "words")
        output = summarizer.summarize(example.contract, own, context)
        if words is not None:
            is_drawn = system.baseline and system.baseline.seeded
            output = output.thinned(words, Random(f"{seed}:{example.service}")) if is_drawn else output.cut(words)
        summary = _summary(output, tested, groups or {})
        summary.system, summary.options, summary.budget, summary.seed = system.name, system.settings, str(budget), seed
        yield summary, held_to(own, output, example.contract, cut=is_held_to(own, system))


def _words_of_leader(experiment: Experiment, system: System, tested: Tested, budget: Budget) -> int | None:
    """Those that were scored, on average over its runs."""
    if (leader := experiment.plan.leader_of(system)) is None:
        return None
    runs = experiment.outcomes.filter(
        contract=tested.contract, summary__system=leader.name, summary__budget=str(budget)
    )
    lengths = [values["words"] for values in runs.values_list("values", flat=True)]
    return round(sum(lengths) / len(lengths))


def _groups(experiment: Experiment, tested: Tested) -> Groups:
    example = tested.example
    if prediction := experiment.category_predictions.filter(contract=tested.contract).select_related("model").first():
        return groups_of(
            example.contract, (Segment(*one) for one in prediction.segments), prediction.model.card.categories
        )
    assert experiment.snapshot is not None and experiment.snapshot.scheme is not None
    return groups_of(example.contract, example.segments, experiment.snapshot.scheme.categories)


def _summary(output: Output, tested: Tested, groups: Groups) -> Summary:
    def span(number: int | None) -> list[int]:
        if number is None:
            return []
        sentence = tested.example.contract.sentences[number]
        return [tested.segmentations[sentence.document].version_id, sentence.start, sentence.end]

    chosen, unread = output.sentences or [], unread_in(tested.segmentations)
    return Summary(
        service_id=tested.contract.service_id,
        sentences=chosen,
        spans=list(map(span, chosen or output.nearest)),
        groups=chosen_by_group(chosen, groups),
        details={**output.details, "unread": unread} if unread else output.details,
        text=output.text,
    )


def _warnings(runs: Sequence[Run]) -> list[str]:
    services = defaultdict(list)
    for outcome in (one for run in runs for one in run.outcomes):
        for warning in outcome.summary.warnings:
            services[outcome.summary.system, warning].append(str(outcome.contract))
    return [
        f"{system}, for {listed(dict.fromkeys(names), 10)}: {warning}" for (system, warning), names in services.items()
    ]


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
