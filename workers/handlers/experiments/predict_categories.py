"""This part of an experiment runs a category classifier in one round, for its own test or for summarizers."""

from collections.abc import Iterator, Sequence

from annotations.experiments.models import CategoryPrediction, Experiment
from annotations.experiments.tasks import RunClassifier
from annotations.inference.actions import record_practice_model, store_model_file
from annotations.inference.models import PracticeModel
from annotations.jobs.leases import Lease
from summarizers.documents.segments import text_of
from summarizers.evaluation.plan import Plan
from summarizers.io.scratch import Spool, batched
from summarizers.systems.categories.classifier import Classifier, train_classifier
from summarizers.systems.categories.splits import tested_segments
from summarizers.systems.risk.protocol import Training
from summarizers.types import Example, Progress, stage
from workers.cache import loaded_classifier
from workers.handlers.experiments.services import part_result, tested_by, training_for
from workers.handlers.experiments.signatures import precision_signature, system_signature
from workers.handlers.training import provenance
from workers.systems import practice_model

STORED_AT_ONCE = 100


def handle(lease: Lease, task: RunClassifier) -> None:
    experiment = Experiment.objects.get(job=lease.job.parent_id)
    plan, source, tests = experiment.plan, experiment.training_snapshot, tested_by(experiment, task)
    system = experiment.category_classifier or plan.by_source()[task.source][0]
    training, count = training_for(experiment, system, task), plan.runs(system) if plan.classifies else 1
    assert source is not None
    given = [PracticeModel.objects.get(pk=pk) for pk in task.models]
    given = given or ([practice_model(system.stored)] * count if system.stored else [])
    made, runs = [], []
    for seed in range(count):
        progress = stage(lease.progress, seed / count, (seed + 1) / count)
        if given:
            classifier = loaded_classifier(given[seed])
        else:
            assert source.scheme is not None
            own = Training(training.examples, seed, stage(progress, 0, 0.9), lease.record_loss)
            classifier = train_classifier(
                system, own, source.scheme, provenance(source, training.note), published=plan.split == "published"
            )
            made.append((store_model_file(classifier.to_bytes(training.examples)), classifier.card))
            progress = stage(progress, 0.9, 1)
        runs.append(Spool(_predict(plan, classifier, tests, progress)))
    with lease.hold():
        models = given or [
            record_practice_model(f"{lease.job.title}, seed {seed}", PracticeModel.Origin.FOLD, file, card, source)
            for seed, (file, card) in enumerate(made)
        ]
        for seed, (model, found) in enumerate(zip(models, runs, strict=True)):
            about = {"experiment": experiment, "system": system.name, "seed": seed, "model": model}
            for some in batched(zip(tests.listed, found, strict=True), STORED_AT_ONCE):
                CategoryPrediction.objects.bulk_create(
                    CategoryPrediction(contract_id=tested.number, segments=own, **about) for tested, own in some
                )
        signatures = {f"system {system.name}" if plan.classifies else "categories": system_signature(system)}
        signatures |= precision_signature([system])
        lease.succeed(**part_result(task, training, signatures, [], [one.pk for one in models]))


def _predict(
    plan: Plan, classifier: Classifier, tests: Sequence[Example], progress: Progress
) -> Iterator[list[list[object]]]:
    for number, example in enumerate(tests):
        progress(number / len(tests), f"Classifying the segments of {example.service}")
        if plan.classifies:
            segments = [example.segments[at] for at in tested_segments(example, published=plan.split == "published")]
            chosen = classifier.classify([text_of(segment, example.contract) for segment in segments])
        else:
            segments = classifier.predict(example.contract, example.segments)
            chosen = [segment.categories or () for segment in segments]
        yield [[one.document, one.start, one.end, own] for one, own in zip(segments, chosen, strict=True)]
