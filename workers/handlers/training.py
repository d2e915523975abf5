from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annotations.articles.queries import ranked_in
from annotations.datasets.models import Snapshot
from annotations.datasets.snapshots import take_snapshot
from annotations.inference.actions import check_model_name, record_model, record_practice_model, store_model_file
from annotations.inference.models import StoredModel
from annotations.inference.tasks import ImportModel, Pretrain, Train, TrainMatcher
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from summarizers.corpora.published_split import TEST, TRAIN, VALIDATION
from summarizers.evaluation.rounds import trainable
from summarizers.io import limits
from summarizers.io.model_files import method_in
from summarizers.io.sources import single_file
from summarizers.systems.categories.card import PracticeCard
from summarizers.systems.categories.classifier import Classifier, train_classifier
from summarizers.systems.matching.training import MatcherTrainingData, TrainedMatcher, train_matcher
from summarizers.systems.pretraining import PretrainedEncoder, pretrained
from summarizers.systems.registry import CLASSIFIERS, MATCHING, PRETRAINING, REWRITING
from summarizers.systems.rewriting.training import TrainedRewriter, train_rewriter
from summarizers.systems.risk.card import Card
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.shipped.lines import BY_A_MODEL, with_own_lines
from summarizers.systems.risk.trained import Provenance, Trained, train
from summarizers.systems.system import parse_system
from summarizers.types import stage
from workers.examples import RISKS, TEXT, Examples, examples_of
from workers.handlers.articles import rank_candidates
from workers.handlers.experiments.services import learnt_from

OPENED_AS: dict[str, Any] = {
    MATCHING.name: TrainedMatcher,
    REWRITING.name: TrainedRewriter,
    PRETRAINING.name: PretrainedEncoder,
    **dict.fromkeys(CLASSIFIERS, Classifier),
}


def handle(lease: Lease, task: Train) -> None:
    system = parse_system(task.method)
    snapshot = task.snapshot or take_snapshot(task.dataset, stage(lease.progress, 0, 0.05))
    own = _trainable(snapshot, learnt_from(system)).for_training()
    examples, source = own.examples, provenance(snapshot, own.note)
    notes = [own.note] * own.is_sample
    lease.log(f"Training on {len(examples)} services of snapshot {snapshot}.")
    if task.own_lines:
        examples = with_own_lines(examples)
    training = Training(examples, task.seed, stage(lease.progress, 0.05, 1), lease.record_loss)
    if system.classifier and snapshot.scheme:
        classifier = train_classifier(system, training, snapshot.scheme, source)
        _store(lease, task.name, classifier.to_bytes(examples), classifier.card, snapshot, notes)
    elif system.baseline is REWRITING:
        rewriter = train_rewriter(training, system.options, source)
        _store(lease, task.name, rewriter.to_bytes(examples), rewriter.card, snapshot, notes)
        rewriter.model.checkpoint.discard()
    else:
        if task.cases_from:
            other = take_snapshot(task.cases_from, stage(lease.progress, 0.05, 0.05))
            more = _trainable(other, RISKS).for_training()
            credit = f"{source.credit} Its cases also learnt from {other.dataset} ({other}). {other.dataset.credit}"
            if more.is_sample:
                notes.append(f"As for {other.dataset}: {more.note}")
                credit += f" {notes[-1]}"
            training = replace(training, case_examples=with_own_lines(more.examples))
            source = replace(source, credit=credit)
        if task.own_lines:
            source = replace(source, credit=f"{source.credit} {BY_A_MODEL}")
        trained = train(system, training, source)
        _store(lease, task.name, trained.to_bytes(), trained.card, snapshot, notes)


def handle_pretraining(lease: Lease, task: Pretrain) -> None:
    snapshot = task.snapshot or take_snapshot(task.dataset, stage(lease.progress, 0, 0.02))
    examples = _trainable(snapshot, TEXT)
    lease.log(f"Reading {len(examples)} services of snapshot {snapshot}.")
    training = Training(examples, task.seed, stage(lease.progress, 0.02, 1), lease.record_loss)
    with pretrained(training, task.options, provenance(snapshot)) as encoder:
        _store(lease, task.name, encoder.data, encoder.card, snapshot)


def handle_matcher(lease: Lease, task: TrainMatcher) -> None:
    articles = task.articles
    rank_candidates(lease, articles, stage(lease.progress, 0, 0.03))
    fitting, validation, test = (ranked_in(articles, part) for part in (TRAIN, VALIDATION, TEST))
    lease.log(f"Training on {len(fitting):,} articles and copies.")
    progress = stage(lease.progress, 0.03, 1)
    training_data = MatcherTrainingData(fitting, validation, test, task.seed, progress, lease.record_loss)
    matcher = train_matcher(training_data, task.options, articles.name)
    _store(lease, task.name, matcher.to_bytes(), matcher.card, None)


def handle_import(lease: Lease, task: ImportModel) -> None:
    source = task.source
    with uploads.on_disk(source) as path:
        data = single_file(path, source["name"]).read(2 * limits.ARCHIVE_BYTES)
    method = method_in(data, source["name"])
    card = OPENED_AS.get(method, Trained).from_bytes(data, source["name"]).card
    _store(lease, task.name, data, card, Snapshot.objects.filter(hash=card.snapshot).first())
    uploads.discard(source)


def _trainable(snapshot: Snapshot, having: str) -> Examples:
    return Examples(snapshot, trainable(examples_of(snapshot, having).listed, snapshot.dataset.locked))


def _store(
    lease: Lease,
    name: str,
    data: bytes,
    card: Card | PracticeCard,
    snapshot: Snapshot | None,
    notes: Sequence[str] = (),
) -> None:
    file = store_model_file(data)
    with lease.hold():
        check_model_name(name)
        model = (
            record_model(name, StoredModel.Origin.TRAINED, file, card, snapshot)
            if isinstance(card, Card)
            else record_practice_model(name, StoredModel.Origin.TRAINED, file, card, snapshot)
        )
        lease.succeed(url=model.get_absolute_url(), model=model.pk, notes=notes)


def provenance(snapshot: Snapshot, note: str = "") -> Provenance:
    credit = " ".join(filter(None, [snapshot.dataset.credit, note]))
    return Provenance(str(snapshot.dataset), snapshot.hash, credit)
