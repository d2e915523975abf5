from collections.abc import Mapping

from django.db import transaction

from annotations.accounts.models import User
from annotations.datasets.models import Dataset
from annotations.datasets.queries import dataset_named
from annotations.experiments.models import Experiment, ReportFile
from annotations.inference.actions import model_named
from annotations.jobs.actions import enqueue
from summarizers.errors import BadInput
from summarizers.evaluation.plan import Plan


@transaction.atomic
def launch(
    dataset: Dataset, plan: Plan, name: str = "", *, user: User | None = None, inline: bool = False
) -> Experiment:
    if plan.train_on and dataset_named(plan.train_on) == dataset:
        raise BadInput(f"{dataset} is the dataset being tested. Train on another, or leave that out to cross-validate.")
    others = len(plan.systems) - 1
    name = name or f"{plan.systems[0].name}{f' and {others} more' if others else ''} on {dataset}"
    return Experiment.objects.create(
        name=name[:200],
        dataset=dataset,
        job=enqueue("experiment", f"Evaluate {name}", {}, user=user, inline=inline),
        plan_json=plan.to_json(),
        trained={system.trained: model_named(system.trained).pk for system in plan.systems if system.trained},
    )


@transaction.atomic
def store_report(experiment: Experiment, files: Mapping[str, bytes]) -> None:
    experiment.save(update_fields=["results_json"])
    ReportFile.objects.bulk_create(
        ReportFile(experiment=experiment, name=name, content=data) for name, data in files.items()
    )
