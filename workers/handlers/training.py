"""Training a named model on the whole of a dataset."""

from annotations.datasets.models import Dataset, Snapshot
from annotations.datasets.snapshots import take_snapshot
from annotations.inference.actions import record_model, store_model_file
from annotations.inference.models import RiskModel
from annotations.jobs.leases import Lease
from summarizers.catalog import parse_system
from summarizers.risk.trained import Provenance, train
from summarizers.types import stage
from workers.cache import examples_of


def handle(lease: Lease) -> None:
    arguments = lease.job.arguments
    snapshot = take_snapshot(Dataset.objects.get(pk=arguments["dataset"]), stage(lease.progress, 0, 0.1))
    system, examples = parse_system(arguments["method"]), examples_of(snapshot)
    lease.log(f"Training on {len(examples)} services of snapshot {snapshot}.")
    trained = train(
        system, examples, provenance(snapshot), seed=arguments["seed"], progress=stage(lease.progress, 0.1, 1)
    )
    file = store_model_file(trained.to_bytes())
    with lease.hold():
        model = record_model(arguments["name"], RiskModel.Origin.TRAINED, file, trained.card, snapshot)
        lease.succeed(url=model.get_absolute_url(), model=model.pk)


def provenance(snapshot: Snapshot) -> Provenance:
    return Provenance(str(snapshot.dataset), snapshot.hash, snapshot.dataset.credit)
