"""One part of an experiment: the systems that share a risk model, or one other summarizer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

from numpy.typing import NDArray

from annotations.corpus.queries import segmentations_by_id, unread_in
from annotations.experiments.models import Experiment, Outcome, Ranking
from annotations.experiments.tasks import RunSummarizers
from annotations.inference.actions import record_model, store_model_file, store_scores
from annotations.inference.models import RiskModel, Summary
from annotations.jobs.leases import Lease
from summarizers.errors import listed
from summarizers.evaluation.lengths import is_held_to
from summarizers.evaluation.outcomes import held_to, risks_in, score_summaries
from summarizers.evaluation.references import source_of
from summarizers.io.scratch import Spool, batched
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
from summarizers.systems.risk.trained import train
from summarizers.systems.system import System
from summarizers.types import Segment, stage
from workers.cache import loaded
from workers.examples import Loaded
from workers.handlers.experiments.services import part_result, tested_by, training_for
from workers.handlers.experiments.signatures import precision_signature, system_signature
from workers.handlers.training import provenance
from workers.systems import summarizer_for

STORED_AT_ONCE = 20


class Tested(NamedTuple):
    """This is what one run made of one service. `verdicts` are the table of a risk model's."""

    contract: int
    segmentations: list[int]
    verdicts: NDArray[Any] | None
    outcomes: list[Outcome]


@dataclass
class Run:
    """What one seed produced, which waits on disk. `made` is the file and card of a model that was trained for it."""

    seed: int
    made: tuple[tuple[str, str], Card] | None = None
    tested: Spool[Tested] = field(default_factory=Spool)


@dataclass
class Noted:
    """These are gathered over all runs. `warned` has the names of services, by system and warning."""

    splitters: set[str] = field(default_factory=set)
    answering: set[str] = field(default_factory=set)
    warned: dict[tuple[str, str], dict[str, None]] = field(default_factory=dict)

    def add(self, tested: Loaded, summaries: Sequence[Summary]) -> None:
        self.splitters.update(part.splitter for part in tested.segmentations)
        for summary in summaries:
            self.answering.update(one["model"] or "unnamed" for one in summary.details.get("exchanges", ()))
            for warning in summary.warnings:
                self.warned.setdefault((summary.system, warning), {})[str(tested.contract)] = None

    @property
    def warnings(self) -> list[str]:
        return [f"{system}, for {listed(names, 10)}: {warning}" for (system, warning), names in self.warned.items()]


def handle(lease: Lease, task: RunSummarizers) -> None:
    experiment = Experiment.objects.get(job=lease.job.parent_id)
    plan, source = experiment.plan, experiment.training_snapshot
    assert source is not None
    systems = plan.by_source()[task.source]
    first, tests = systems[0], tested_by(experiment, task)
    training = training_for(experiment, first, task)
    origin = provenance(source, training.note)
    stored = RiskModel.objects.get(pk=experiment.trained[first.trained]) if first.trained else None
    trained = loaded(stored) if stored else None
    summarizers = [(one, summarizer_for(one, training.examples)) for one in systems if one.baseline is not REWRITING]
    runs, noted = [Run(seed) for seed in range(max(map(plan.runs, systems)))], Noted()
    given = [RiskModel.objects.get(pk=pk) for pk in task.models]
    checkpoints = []
    for run in runs:
        progress = stage(lease.progress, run.seed / len(runs), (run.seed + 1) / len(runs))
        own = Training(training.examples, run.seed, stage(progress, 0, 0.8), lease.record_loss)
        if first.baseline is REWRITING:
            rewriter = train_for_fold(own, first.options, origin, (one.contract for one in tests))
            summarizers, progress = [(first, Rewriting.alone(rewriter))], stage(progress, 0.8, 1)
            checkpoints.append(rewriter.model.checkpoint)
        if given:
            trained = loaded(given[run.seed])
        elif first.method:
            trained = train(first, own, origin, with_cases=any(system.needs_cases for system in systems))
            run.made, progress = (store_model_file(trained.to_bytes()), trained.card), stage(progress, 0.8, 1)
        due = [(system, made) for system, made in summarizers if system.summarises and run.seed < plan.runs(system)]
        for number, tested in enumerate(tests.loaded()):
            step = stage(progress, number / len(tests), (number + 1) / len(tests))
            step(0, f"Summarising and scoring {tested.example.service}")
            assessment = trained.assess(tested.example.contract) if trained else None
            context = Context(tested.example.service, run.seed, assessment, progress=step)
            outcomes = _outcomes(experiment, due, tested, context)
            noted.add(tested, [one.summary for one in outcomes])
            verdicts = Verdicts.of(assessment).table if assessment and (first.method or run.seed == 0) else None
            run.tested.append(Tested(tested.contract.pk, tested.contract.segmentations, verdicts, outcomes))
    signatures = {
        **{
            name if name in USUAL else f"metric {name}": one.signature
            for name, one in build_metrics(plan.metrics).items()
        },
        **{f"splitter {name.partition('+')[0]}": name for name in sorted(noted.splitters)},
        **{f"system {one.name}": system_signature(one, stored, made.signature) for one, made in summarizers},
        **precision_signature(systems, stored),
    }
    if noted.answering:
        signatures[f"answered for {first.name}"] = ", ".join(sorted(noted.answering))
    with lease.hold():
        models = given or [
            record_model(f"{lease.job.title[:280]}, seed {run.seed}", RiskModel.Origin.FOLD, *run.made, source)
            for run in runs
            if run.made
        ]
        for run in runs:
            _store(run, experiment, first.source, models[run.seed] if models else stored)
        lease.succeed(**part_result(task, training, signatures, noted.warnings, [one.pk for one in models]))
    for checkpoint in checkpoints:
        checkpoint.discard()


def _outcomes(
    experiment: Experiment, summarizers: Sequence[tuple[System, Summarizer]], tested: Loaded, context: Context
) -> list[Outcome]:
    plan, example = experiment.plan, tested.example
    made = [one for pair in summarizers for one in _summaries(experiment, *pair, tested, context)]
    scored = score_summaries([held for _, held in made], example, against=plan.against, further=plan.metrics)
    if "faithfulness" in plan.metric_names:
        checker: Any = build_metrics(plan.metrics)["faithfulness"]
        for summary, (output, _) in made:
            found = checker.unsupported(output.lines, source_of(example.contract))
            summary.details = {**summary.details, "unsupported": list(found.items())}
    return [
        Outcome(
            contract_id=tested.contract.pk,
            summary=summary,
            confusion=confusion or [],
            values=values,
            risks=risks_in(output, example) if plan.against_labels else None,
        )
        for (summary, (output, _)), (confusion, values) in zip(made, scored, strict=True)
    ]


def _summaries(
    experiment: Experiment, system: System, summarizer: Summarizer, tested: Loaded, context: Context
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


def _words_of_leader(experiment: Experiment, system: System, tested: Loaded, budget: Budget) -> int | None:
    """Those that were scored, on average over its runs."""
    if (leader := experiment.plan.leader_of(system)) is None:
        return None
    runs = experiment.outcomes.filter(
        contract=tested.contract, summary__system=leader.name, summary__budget=str(budget)
    )
    lengths = [values["words"] for values in runs.values_list("values", flat=True)]
    return round(sum(lengths) / len(lengths))


def _groups(experiment: Experiment, tested: Loaded) -> Groups:
    example = tested.example
    if prediction := experiment.category_predictions.filter(contract=tested.contract).select_related("model").first():
        return groups_of(
            example.contract, (Segment(*one) for one in prediction.segments), prediction.model.card.categories
        )
    assert experiment.snapshot is not None and experiment.snapshot.scheme is not None
    return groups_of(example.contract, example.segments, experiment.snapshot.scheme.categories)


def _summary(output: Output, tested: Loaded, groups: Groups) -> Summary:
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


def _store(run: Run, experiment: Experiment, source: str, model: RiskModel | None) -> None:
    for some in batched(run.tested, STORED_AT_ONCE):
        if model:
            Ranking.objects.bulk_create(
                Ranking(
                    experiment=experiment,
                    contract_id=one.contract,
                    source=source,
                    seed=run.seed,
                    scores=store_scores(model, segmentations_by_id(one.segmentations), Verdicts(one.verdicts, ())),
                )
                for one in some
                if one.verdicts is not None
            )
        outcomes = [outcome for one in some for outcome in one.outcomes]
        for outcome in outcomes:
            outcome.experiment, outcome.summary.model = experiment, model
        Summary.objects.bulk_create(outcome.summary for outcome in outcomes)
        Outcome.objects.bulk_create(outcomes)
