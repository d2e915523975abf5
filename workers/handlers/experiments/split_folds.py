"""Splitting takes an experiment's snapshot, draws its rounds, and keeps out services that cannot be tested fairly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import incomplete
from annotations.datasets.actions import count_test_run
from annotations.datasets.bias import bias_warnings
from annotations.datasets.queries import dataset_named
from annotations.datasets.snapshots import take_snapshot
from annotations.experiments.models import Experiment
from annotations.inference.external_actions import mark_used
from annotations.inference.models import ExternalSystem, PracticeModel, RiskModel
from annotations.jobs.leases import Lease
from summarizers.corpora.folds import LOCKED
from summarizers.corpora.published_split import TEST
from summarizers.errors import BadInput, listed
from summarizers.evaluation.category_analysis import split_caveats
from summarizers.evaluation.keymanesh import with_true_budgets
from summarizers.evaluation.leaks import Known, guard
from summarizers.evaluation.plan import COVERAGE, OWN_LABELS, Plan
from summarizers.evaluation.references import scored_against
from summarizers.evaluation.rounds import Listed, Round, divide, trainable, with_trainers
from summarizers.systems.registry import OUTPUTS
from summarizers.systems.system import System
from summarizers.types import Example, stage
from workers.examples import WRITTEN, Examples, examples_of
from workers.handlers.experiments.encoders import pretraining_warnings
from workers.handlers.experiments.services import learnt_from, needed_by
from workers.protocols import PROTOCOLS
from workers.systems import known_to, lacking, practice_model, summarizer_for


def split_experiment(lease: Lease, experiment: Experiment) -> None:
    plan, progress = experiment.plan, stage(lease.progress, 0, 0.03)
    protocol = PROTOCOLS.get(plan.protocol)
    experiment.snapshot = snapshot = experiment.snapshot or take_snapshot(experiment.dataset, progress, protocol)
    experiment.training_snapshot = source = (
        (experiment.training_snapshot or take_snapshot(dataset_named(plan.train_on), progress, protocol))
        if plan.train_on
        else snapshot
    )
    lease.progress(0.03, "Checking for leaks")
    systems = [*plan.systems, *filter(None, [experiment.category_classifier])]
    external = _external_systems(experiment)
    needed = {learnt_from(one) for one in systems if one.needs_training}
    trainers = {one.service: one for having in sorted(needed) for one in examples_of(source, having).listed}
    examples, others = examples_of(snapshot, needed_by(plan)), list(trainers.values()) if plan.train_on else None
    _check_categories(experiment, systems, examples.listed)
    published = examples if plan.split == "published" else ()
    with_test_part = {one.service for one in published if any(segment.part == TEST for segment in one.segments)}
    rounds = divide(plan, examples.listed, others, with_test_part)
    if not plan.train_on and (
        untested := [one for one in trainers.values() if needed_by(plan) == WRITTEN and not one.written]
    ):
        rounds = with_trainers(rounds, examples.listed, untested)
    test_keys = {key for one in rounds for key in one.test}
    tested = examples.only(test_keys)
    _check_main(plan, tested)
    names = dict(snapshot.contracts.values_list("service__key", "service__name"))
    known, experiment.unchecked = _known(experiment, systems, names)
    if others:
        known[f"each model from {plan.train_on}"] = Known.of(Examples(source, trainable(others)))
    guarded = guard(known, tested)
    gaps = _gaps(experiment, tested.only(test_keys - guarded.left_out))
    left_out = guarded.left_out.union(*gaps.values())
    experiment.left_out = sorted(left_out)
    experiment.warnings = [*_notes(experiment, examples, rounds), *guarded.warnings]
    experiment.warnings += [
        f"{name} has no output for {len(keys)} of these services. Every system leaves them out: {', '.join(keys)}."
        for name, keys in gaps.items()
    ]
    experiment.rounds = [
        asdict(Round(one.training, [key for key in one.test if key not in left_out])) for one in rounds
    ]
    if not experiment.folds:
        raise BadInput("No service that would be tested has an output from every system. Upload more of them.")
    tested = tested.only(test_keys - left_out)
    if plan.protocol == "keymanesh2020":
        experiment.plan = with_true_budgets(plan, tested)
        experiment.plan_json = experiment.plan.to_json()
    experiment.warnings += pretraining_warnings(experiment, systems, tested)
    experiment.warnings += incomplete(one.segmentations for one in tested.contracts())
    if plan.against_labels:
        read = snapshot.contracts.exclude(read=[]).values_list("service__key", flat=True)
        experiment.warnings += bias_warnings(tested.only(list(read)).contracts())
    with lease.hold():
        mark_used(external)
        if plan.split == "test":
            runs = count_test_run(experiment.dataset)
            experiment.warnings.append(
                f"This is run {runs} against the locked test split. Each look makes it a weaker test."
            )
        experiment.save(
            update_fields=["snapshot", "training_snapshot", "rounds", "left_out", "warnings", "unchecked", "plan_json"]
        )


def _external_systems(experiment: Experiment) -> list[ExternalSystem]:
    """An external system can be replaced by another of its name until the experiment has marked it as used."""
    names = {system.stored for system in experiment.plan.systems if system.stored and system.is_external}
    found = [one for one in ExternalSystem.objects.filter(name__in=names) if one.kind == experiment.stored[one.name]]
    if gone := sorted(names - {one.name for one in found}):
        raise BadInput(f"{listed(gone)} is no longer the kind of system that it was. Launch the experiment again.")
    return found


def _check_categories(experiment: Experiment, systems: Sequence[System], examples: Sequence[Listed]) -> None:
    plan, snapshot, source = experiment.plan, experiment.snapshot, experiment.training_snapshot
    assert snapshot is not None and source is not None
    if plan.categories == OWN_LABELS and (bare := [one.service for one in examples if not one.segments]):
        raise BadInput(f"These services have no categories: {listed(bare)}. Name a classifier to predict them.")
    for system in systems if plan.classifies and snapshot.scheme else ():
        theirs = (
            practice_model(system.stored).card.categories
            if system.stored
            else source.scheme and source.scheme.categories
        )
        if snapshot.scheme and set(theirs or ()) != set(snapshot.scheme.categories):
            raise BadInput(
                f"{system.name} would have other categories than {experiment.dataset}, so cannot be tested there."
            )


def _check_main(plan: Plan, tested: Sequence[Example]) -> None:
    """Fail now, and not after an hour's work."""
    if plan.main_reference and not any(plan.main_reference in scored_against(one, plan.against) for one in tested):
        raise BadInput(f"No tested service has the reference {plan.main_reference}. Choose another main reference.")
    if plan.main_metric in COVERAGE and not any(one.risky_cases for one in tested):
        raise BadInput("No tested service has a risky case to cover. Choose another main metric.")


def _known(
    experiment: Experiment, systems: Sequence[System], names: Mapping[str, str]
) -> tuple[dict[str, Known], list[str]]:
    """Return what each ready-made system was trained on, and the names of the external ones that do not say."""
    models: list[RiskModel | PracticeModel] = [RiskModel.objects.get(pk=pk) for pk in experiment.trained.values()]
    models += [practice_model(system.stored) for system in systems if system.stored and system.classifier]
    models += [practice_model(system.rewriter) for system in systems if system.rewriter]
    known = {one.name: known_to(one) for one in models}
    unchecked = []
    for system in (system for system in systems if system.is_external):
        if (declared := None if system.is_neural else summarizer_for(system).trained_on) is None:
            unchecked.append(system.name)
        else:
            known[system.name] = Known.declared(declared, names)
    return known, unchecked


def _gaps(experiment: Experiment, tested: Examples) -> dict[str, list[str]]:
    """For each uploaded system that may lack some of the tested services, return those that it lacks."""
    gaps = {}
    for system in (one for one in experiment.plan.systems if experiment.stored.get(one.stored) == OUTPUTS):
        uploaded = ExternalSystem.objects.get(name=system.stored)
        if uploaded.dataset != experiment.dataset:
            raise BadInput(
                f"{uploaded} has outputs for {uploaded.dataset}, and this experiment is on {experiment.dataset}."
            )
        contracts = [(one.service_id, one.service.key, one.segmentations) for one in tested.contracts()]
        parts = Segmentation.objects.filter(version__policy__service__collection=experiment.dataset.collection)
        version_of = dict(parts.values_list("pk", "version"))
        absent = lacking(uploaded, {service: [version_of[pk] for pk in ids] for service, _, ids in contracts})
        if keys := [key for service, key, _ in contracts if service in absent]:
            gaps[system.name] = keys
        if keys and not system.settings["partial"]:
            raise BadInput(
                f"{uploaded} has no output for the present text of {len(keys)} of the {len(tested)} test services: "
                f"{listed(keys, 200)}. Upload them all under {'another' if uploaded.used else 'the same'} name, or "
                f"name it {uploaded}:partial=true to leave those out for every system."
            )
    return gaps


def _notes(experiment: Experiment, examples: Examples, rounds: Sequence[Round]) -> Iterator[str]:
    plan = experiment.plan
    if experiment.dataset.collection.invented:
        yield "These services are invented and model-labelled. The figures show the report, and prove nothing."
    if experiment.snapshot and (unlabelled := experiment.snapshot.contracts.count() - len(examples)):
        lack = (
            "written reference were not tested"
            if plan.against_written
            else "label at all were neither trained on nor tested"
        )
        yield f"Services with no {lack}: {unlabelled}."
    if plan.against_written and (experiment.trained or plan.train_on):
        yield (
            "The leak guard knows a model's training policies by their names and whole texts. It may miss a clause "
            "that was taken from one of them."
        )
    if plan.split != "test" and (locked := sum(example.fold == LOCKED for example in examples.listed)):
        yield f"The {locked} services of the locked test split were neither trained on nor tested."
    everyone = {key for one in rounds for key in one.test}
    if plan.cross_validates and (dropped := sum(len(everyone.difference(one.test, one.training)) for one in rounds)):
        yield f"The published folds part services that share their text. One was kept out of training {dropped} times."
    if len(everyone) < plan.sample:
        yield f"The dataset is too small for a sample of {plan.sample}, so {len(everyone)} services were tested."
    if plan.split == "published":
        yield from split_caveats(Examples(examples.snapshot, trainable(examples.listed)))
    if plan.categories == OWN_LABELS:
        yield "The categories come from the dataset's own labels, which a new policy would not have."
    if experiment.unchecked:
        yield (
            f"Leakage unchecked: nothing says what {', '.join(experiment.unchecked)} was trained on, and it may have "
            "seen these services."
        )
