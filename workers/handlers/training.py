"""Training a named model on a dataset, and importing one that was trained elsewhere."""

from annotations.datasets.models import Dataset, Snapshot
from annotations.datasets.snapshots import take_snapshot
from annotations.inference.actions import record_model, store_model_file
from annotations.inference.models import RiskModel
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from summarizers.catalog import parse_system
from summarizers.evaluation.rounds import trainable
from summarizers.risk.protocol import Training
from summarizers.risk.shipped.lines import with_own_lines
from summarizers.risk.trained import Provenance, Trained, train
from summarizers.text import limits
from summarizers.text.sources import single_file
from summarizers.types import stage
from workers.cache import examples_of


def handle(lease: Lease) -> None:
    arguments = lease.job.arguments
    if arguments["snapshot"]:
        snapshot = Snapshot.objects.get(pk=arguments["snapshot"])
    else:
        snapshot = take_snapshot(Dataset.objects.get(pk=arguments["dataset"]), stage(lease.progress, 0, 0.05))
    # A snapshot from before the lock still lists the locked services among its folds.
    locked = {example.group for example in examples_of(snapshot) if example.service in snapshot.dataset.locked}
    examples = [example for example in trainable(examples_of(snapshot)) if example.group not in locked]
    lease.log(f"Training on {len(examples)} services of snapshot {snapshot}.")
    if arguments["own_lines"]:
        examples = with_own_lines(examples)
    training = Training(examples, arguments["seed"], stage(lease.progress, 0.05, 1), lease.record_loss)
    trained = train(parse_system(arguments["method"]), training, provenance(snapshot))
    _store(lease, trained.to_bytes(), trained, snapshot)


def handle_import(lease: Lease) -> None:
    source = lease.job.arguments["source"]
    with uploads.on_disk(source) as path:
        data = single_file(path, source["name"]).read(2 * limits.ARCHIVE_BYTES)
    trained = Trained.from_bytes(data, source["name"])
    _store(lease, data, trained, Snapshot.objects.filter(hash=trained.card.snapshot).first())
    uploads.discard(source)


def _store(lease: Lease, data: bytes, trained: Trained, snapshot: Snapshot | None) -> None:
    file = store_model_file(data)
    with lease.hold():
        model = record_model(lease.job.arguments["name"], RiskModel.Origin.TRAINED, file, trained.card, snapshot)
        lease.succeed(url=model.get_absolute_url(), model=model.pk)


def provenance(snapshot: Snapshot) -> Provenance:
    return Provenance(str(snapshot.dataset), snapshot.hash, snapshot.dataset.credit)
