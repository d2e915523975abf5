from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace

from django.db import transaction

from annotations.accounts.models import User
from annotations.datasets.models import Dataset, Snapshot
from annotations.datasets.queries import dataset_named, holdings
from annotations.experiments.models import Experiment, ServiceScores
from annotations.experiments.tasks import AddScores, DrawTables, Evaluate
from annotations.inference.actions import model_named
from annotations.inference.queries import in_the_reader, stored_systems
from annotations.jobs.actions import check_neural_can_run, enqueue
from annotations.jobs.models import Job
from annotations.jobs.uploads import Source
from summarizers.errors import BadInput
from summarizers.evaluation.plan import AUTO, OWN_LABELS, Plan
from summarizers.evaluation.presentation import Presentation
from summarizers.systems.registry import CLASSIFIER, CLASSIFIERS
from summarizers.systems.system import parse_system


@transaction.atomic
def launch(
    dataset: Dataset,
    plan: Plan,
    name: str = "",
    *,
    presentation: Presentation | None = None,
    snapshots: tuple[Snapshot | None, Snapshot | None] = (None, None),
    user: User | None = None,
    inline: bool = False,
) -> Experiment:
    """`snapshots` are those to test and to train on, if they are not to be taken now."""
    if plan.train_on and dataset_named(plan.train_on) == dataset:
        raise BadInput(f"{dataset} is the dataset being tested. Train on another, or leave that out to cross-validate.")
    plan, others = _settled(plan, dataset), len(plan.systems) - 1
    if any(system.is_neural for system in plan.systems):
        check_neural_can_run(inline=inline)
    name = name or f"{plan.systems[0].name}{f' and {others} more' if others else ''} on {dataset}"
    used = {
        plan.categories,
        *(one for system in plan.systems for one in (system.stored, system.matcher, system.rewriter)),
    }
    return Experiment.objects.create(
        name=name[:200],
        dataset=dataset,
        job=enqueue(Evaluate(name), user=user, inline=inline),
        plan_json=plan.to_json(),
        presentation=asdict(presentation or Presentation()),
        snapshot=snapshots[0],
        training_snapshot=snapshots[1],
        trained={system.trained: model_named(system.trained).pk for system in plan.systems if system.trained},
        stored={name: kind for name, kind in stored_systems().items() if name in used},
    )


def _settled(plan: Plan, dataset: Dataset) -> Plan:
    """Decide what the plan leaves open, from the labels that the dataset has."""
    holds = holdings(dataset)
    published = plan.classifies and holds.published_split and plan.cross_validates
    usual = "labels" if holds.risks else "written" if holds.references else "source" if holds.categories else "labels"
    against = plan.against if plan.against != AUTO else usual
    unit = "group" if against == "written" and not plan.classifies else "service"
    return replace(
        plan,
        budgets=() if plan.classifies else plan.budgets,
        split=plan.split if plan.split != AUTO else "published" if published else "folds",
        against=against,
        unit=plan.unit if plan.unit != AUTO else unit,
        categories=_category_classifier(plan, has_labels=holds.categories) if plan.by_category else "",
    )


def _category_classifier(plan: Plan, *, has_labels: bool) -> str:
    name = plan.categories or (OWN_LABELS if has_labels else str(in_the_reader(CLASSIFIER) or ""))
    if not name or (name == OWN_LABELS and not has_labels):
        raise BadInput(
            "Summarising by category needs a category classifier, since this dataset has no categories of its own. "
            "Train one on OPP-115 and name it, or give the systems by_category=false."
        )
    if name == OWN_LABELS:
        return name
    if not (system := parse_system(name, stored_systems())).classifier:
        raise BadInput(
            f"{name} gives no categories. Use {OWN_LABELS}, a trained classifier or {', '.join(CLASSIFIERS)}."
        )
    return system.name


def submit_scores(experiment: Experiment, source: Source, *, user: User | None = None, inline: bool = False) -> Job:
    if not (experiment.results and experiment.results.budgets):
        raise BadInput(f"Scores are added to a finished experiment on summaries, and {experiment} is not one.")
    return enqueue(AddScores(experiment, source), user=user, inline=inline)


def submit_tables(
    experiment: Experiment, presentation: Presentation, *, user: User | None = None, inline: bool = False
) -> Job:
    return enqueue(DrawTables(experiment, presentation), user=user, inline=inline)


@transaction.atomic
def store_report(
    experiment: Experiment, files: Mapping[str, Iterable[bytes]], scores: Iterable[ServiceScores] | None
) -> None:
    """Each file comes in parts. Without `scores`, those that are stored stay."""
    experiment.save(update_fields=["results_json", "uploaded", "judged", "presentation"])
    if scores is not None:
        experiment.service_scores.all().delete()
        for row in scores:
            row.save()
    experiment.files.all().delete()
    for name, parts in files.items():
        rest = iter(parts)
        file = experiment.files.create(name=name, content=next(rest))
        for part in rest:
            file.further.create(content=part)
